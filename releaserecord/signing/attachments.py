"""The files that are attached to a PDF."""

from pyhanko.pdf_utils.reader import PdfFileReader


def attachments(reader: PdfFileReader) -> dict[str, bytes]:
    """Each file's bytes, by its name. Call it within `parsing`."""
    listed = reader.root["/Names"]["/EmbeddedFiles"]["/Names"]  # a key, a file, a key, a file
    files = [listed[index] for index in range(1, len(listed), 2)]
    return {file["/UF"]: file["/EF"]["/F"].data for file in files}
