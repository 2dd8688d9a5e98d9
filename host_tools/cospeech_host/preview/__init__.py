"""Watch motion: a 3D Pepper as a web page, a clip or a contact sheet.

Every writer takes `motions` (label -> Motion), `audio` (16 kHz mono int16, or None) and `people`
(label -> Person, drawn to the left of the robots).
"""

from cospeech_host.preview.film import write_clip, write_sheet
from cospeech_host.preview.page import player_html, viewer_html, write_page
from cospeech_host.preview.scene import Scene

__all__ = ["Scene", "player_html", "viewer_html", "write_clip", "write_page", "write_sheet"]
