"""The geometry of the pictures. The templates draw the shapes that these modules give, as inline SVG."""
