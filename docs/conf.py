"""The manual as a site: ``sphinx-build --fail-on-warning docs build/manual``."""

import gwradius

project = "gwradius"
author = "The gwradius developers"
copyright = author
release = gwradius.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]
html_theme = "furo"
html_title = f"gwradius {release}"

# The pages are plain Markdown, with links to headings and <img> tags as on a code host.
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 3

default_role = "py:obj"
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"
napoleon_attr_annotations = False
napoleon_use_rtype = False
