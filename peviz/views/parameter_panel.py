"""The left side: presets, the scheme's parameters, its formula, and pinning."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QScrollArea, QToolButton, QVBoxLayout, QWidget

from peviz.encoding import Encoding
from peviz.i18n import mark, tr
from peviz.model.encoder_model import EncoderModel
from peviz.params import Spec, specs
from peviz.schemes import SCHEMES, Bias
from peviz.sources.presets import plain_preset_of, presets
from peviz.state import State
from peviz.views.appearance import Appearance
from peviz.views.fields import Choice, Field
from peviz.views.files import Files
from peviz.views.formula import Formula
from peviz.views.pinning import PinBox
from peviz.views.texts import named, plain_label


class ParameterPanel(QScrollArea):
    def __init__(self, model: EncoderModel, appearance: Appearance, files: Files) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        named(self, "parameters", mark("Parameters"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._model, self._files = model, files
        # A field is made when a scheme first needs it, and reused by every scheme with a parameter of its name.
        self._fields: dict[str, Field] = {}
        self._arranged: list[tuple[str, Spec]] = []
        body = QWidget()
        self._basic, self._more = _grid(), _grid()

        self._preset, _ = self._chooser(0, "preset", mark("Preset"), mark("A starting point, or a well-known model."))
        self._preset.on_choice(files.open_preset)
        self._scheme, _ = self._chooser(1, "scheme", mark("Scheme"), mark("How position is encoded."))
        self._scheme.on_choice(self._choose_scheme)
        self._part, self._part_label = self._chooser(
            2, "part", mark("Part"), mark("This source holds several encodings.")
        )
        self._part.on_choice(files.open_part)

        self._unfold = QToolButton(autoRaise=True, arrowType=Qt.ArrowType.RightArrow)
        self._unfold.setCheckable(True)
        self._unfold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        named(
            self._unfold,
            "conventions",
            mark("Conventions and precision"),
            mark("The choices that libraries differ in."),
        )
        self._unfold.toggled.connect(self._on_unfold)
        self._formula, self.pins = Formula(appearance), PinBox(model)

        column = QVBoxLayout(body)
        column.setContentsMargins(12, 12, 12, 12)
        column.setSpacing(8)
        column.addLayout(self._basic)
        column.addWidget(self._unfold)
        column.addLayout(self._more)
        column.addWidget(self._formula)
        column.addWidget(self.pins)
        column.addStretch()
        self.setWidget(body)
        model.state_changed.connect(self._show)
        self._show(model.state)

    def _chooser(self, row: int, name: str, label: str, tip: str) -> tuple[Choice, QLabel]:
        choice, caption = named(Choice(), name, label, tip), named(plain_label(), f"{name}_label", label, tip)
        self._basic.addWidget(caption, row, 0)
        self._basic.addWidget(choice, row, 1)
        return choice, caption

    def _choose_scheme(self, name: str) -> None:
        if SCHEMES[name].needs_file and name != self._model.state.scheme.name:
            self._show(self._model.state)
            self._files.choose_file()
        else:
            self._model.edit(scheme=name)

    def _on_unfold(self, unfolded: bool) -> None:
        self._unfold.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self._show(self._model.state)

    def _show(self, state: State) -> None:
        encoding, scheme, origin = state.encoding, state.scheme, state.encoding.origin
        preset = plain_preset_of(encoding)
        if origin and origin.kind == "preset" and not encoding.edited:
            preset = origin.location
        own = (
            tr("{name} (edited)", name=origin.name)
            if origin and encoding.edited
            else origin.name
            if origin
            else tr("Custom")
        )
        offered = [(name, tr(label)) for name, label in presets().items()]
        self._preset.offer(
            offered if preset in presets() else [("", own), *offered], preset if preset in presets() else ""
        )
        kinds = [kind for kind in SCHEMES.values() if kind.name != "frequencies" or kind is type(scheme)]
        self._scheme.offer(((kind.name, tr(kind.label)) for kind in kinds), scheme.name)
        parts = origin.parts if origin and len(origin.parts) > 1 else ()
        self._part.offer(((part, part) for part in parts), origin and origin.part)
        self._part.setVisible(bool(parts))
        self._part_label.setVisible(bool(parts))

        wanted = self._wanted(encoding)
        if wanted != self._arranged:
            self._arrange(wanted)
        self._fields["length"].highest = scheme.max_length
        for name, _ in wanted:
            self._fields[name].show_value(encoding.value(name))
        self._formula.show_scheme(scheme)

    def _wanted(self, encoding: Encoding) -> list[tuple[str, Spec]]:
        scheme = encoding.scheme
        length, *rounding = ((name, spec) for name, spec in specs(encoding).items() if spec.applies(encoding))
        rounding = [] if isinstance(scheme, Bias) else rounding if encoding.waves else rounding[:1]
        own = [(name, spec) for name, spec in specs(scheme).items() if spec.applies(scheme)]
        # A simulated precision changes every picture, so it is never folded out of sight.
        always = {"precision", "round"} if encoding.precision != "exact" else set()
        return [
            (name, spec)
            for name, spec in (length, *own, *rounding)
            if spec.basic or name in always or self._unfold.isChecked()
        ]

    def _arrange(self, wanted: list[tuple[str, Spec]]) -> None:
        self._arranged = wanted
        for name, field in list(self._fields.items()):
            for widget in field.widgets:
                self._basic.removeWidget(widget)
                self._more.removeWidget(widget)
            field.set_visible(name in dict(wanted))
            if dict(wanted).get(name, field.spec) != field.spec:
                field.adopt(dict(wanted)[name])
        previous: QWidget = self._part
        for index, (name, spec) in enumerate(sorted(wanted, key=lambda item: not item[1].basic)):
            if name not in self._fields:
                self._fields[name] = Field(self._model, name, spec, self, slider=spec.basic or name == "grid_width")
            field, grid, row = self._fields[name], self._basic if spec.basic else self._more, 3 + 2 * index
            if field.label:
                grid.addWidget(field.label, row, 0)
            grid.addWidget(field.control, row, 1 if field.label else 0, 1, 1 if field.label else 2)
            if field.slider:
                grid.addWidget(field.slider, row + 1, 0, 1, 2)
                field.slider.setVisible(spec.basic)
            if not spec.basic and previous is not self._unfold and self._more.indexOf(previous) < 0:
                QWidget.setTabOrder(previous, previous := self._unfold)
            QWidget.setTabOrder(previous, previous := field.control)


def _grid() -> QGridLayout:
    grid = QGridLayout()
    grid.setColumnStretch(1, 1)
    grid.setHorizontalSpacing(10)
    grid.setVerticalSpacing(5)
    return grid
