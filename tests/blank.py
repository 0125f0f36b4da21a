"""A stand-in for a document's layout, which takes seconds, for tests of how documents are signed and stored."""

import io
from base64 import b64encode

from pyhanko.pdf_utils import embed, generic
from pyhanko.pdf_utils.writer import PageObject, PdfFileWriter


class Blank:
    """Has the methods of `report.documents.Document`, and shows nothing."""

    def html(self, data):
        return b'<a id="sealed-json" href="data:application/json;base64,%s"></a>\n' % b64encode(data)

    def pdf(self, attachments, fields):
        writer, output = PdfFileWriter(), io.BytesIO()
        writer.insert_page(PageObject(writer.add_object(generic.StreamObject(stream_data=b"")), (0, 0, 595, 842)))
        for name, data in attachments.items():
            embedded = embed.EmbeddedFileObject.from_file_data(writer, data)
            embed.embed_file(writer, embed.FileSpec(name, file_name=name, embedded_data=embedded))
        writer.write(output)
        return output.getvalue(), {
            name: (0, (20, 20 + 40 * row, 190, 57 + 40 * row)) for row, name in enumerate(fields)
        }
