"""A scheme's formula, typeset."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from peviz.i18n import mark
from peviz.palette import colour
from peviz.schemes import Scheme
from peviz.views.texts import named

_SERIF = "'STIX Two Text', 'Cambria', 'Times New Roman', 'Liberation Serif', 'DejaVu Serif', serif"


class Formula(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, alignment=Qt.AlignmentFlag.AlignCenter, margin=4)
        self.setProperty("role", "formula")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        named(self, "formula", mark("Formula"))

    def show_scheme(self, scheme: Scheme, dark: bool) -> None:
        lines = "".join(_line(parts, colour("ink", dark)) for parts in scheme.formula())
        text = f'<div style="font-family: {_SERIF}">{lines}</div>'
        if text != self.text():
            self.setText(text)


def _line(parts: tuple[str, ...], ink: str) -> str:
    table = '<table align="center" cellspacing="0" cellpadding="1" style="margin: 3px; white-space: pre">{}</table>'
    if len(parts) == 1:
        return table.format(f"<tr><td>{parts[0]}</td></tr>")
    before, numerator, denominator, after = parts
    beside = '<td rowspan="2" valign="middle">{}</td>'
    top = f'<td align="center" style="border-bottom: 1px solid {ink}">{numerator}</td>'
    bottom = f'<td align="center">{denominator}</td>'
    return table.format(f"<tr>{beside.format(before + ' ')}{top}{beside.format(after)}</tr><tr>{bottom}</tr>")
