"""Changes that someone might make to a signed PDF, given a pyHanko writer."""

from pyhanko.pdf_utils import generic
from pyhanko.sign import fields


def paint_over(writer):
    writer.add_stream_to_page(0, writer.add_object(generic.StreamObject(stream_data=b"1 g 0 0 600 900 re f")))


def retitle(writer):
    writer.trailer["/Info"]["/Title"] = generic.TextStringObject("Another release")
    writer.mark_update(writer.trailer.raw_get("/Info"))


def set_in_field(name, key, value):
    def change(writer):
        _, _, reference = next(fields.enumerate_sig_fields(writer, with_name=name))
        reference.get_object()[key] = value
        writer.mark_update(reference)

    return change
