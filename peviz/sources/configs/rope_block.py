"""Finds the RoPE settings of one layer type, which a config may spell in the old way, the new way or both."""

from dataclasses import dataclass

from peviz.errors import InputError
from peviz.i18n import mark, tr
from peviz.sources.configs.reading import Kind, Reader, Section, Value, missing


@dataclass(frozen=True)
class Block:
    # The first section that holds a key wins.
    sections: tuple[Section, ...]
    per_layer_type: bool = False

    def get(self, key: str, kind: Kind) -> Value | None:
        return next(filter(None, (section.get(key, kind) for section in self.sections)), None)

    def require(self, key: str, kind: Kind) -> Value:
        return self.get(key, kind) or missing(self.sections[0].path + key)


def stated_layer_types(config: Section) -> list[str]:
    return [name for name, block in config.child("rope_parameters").data.items() if isinstance(block, dict)]


def find_block(reader: Reader, layer_type: str) -> Block:
    old, new = reader.config.child("rope_scaling"), reader.config.child("rope_parameters")
    default = Section(reader.model.block, "rope_parameters.", "default")
    if reader.has("no_block"):
        for section in (old, new):
            if section.data:
                reader.note_ignored(Value(None, "read", section.path.rstrip(".")))
        return Block((default,))
    if not layer_type:
        if old.data and new.data:
            reader.note(mark("rope_scaling replaces all of rope_parameters, so a base given only there is lost."))
        return Block((old if old.data else new if new.data else default,))
    if new.data and not stated_layer_types(reader.config):
        raise InputError(tr("This model type needs rope_parameters to hold one block for each layer type."))
    own = new.child(layer_type) if new.data else default
    if not old.data:
        return Block((own,), per_layer_type=True)
    if reader.has("scaled"):
        return Block((old, own), per_layer_type=True)
    if not any("scaled" in reader.model.part(name).traits for name in reader.model.parts):
        raise InputError(tr("It cannot be told to which layers rope_scaling applies. Put it into rope_parameters."))
    reader.note(mark("rope_scaling does not apply to the {layer_type} layers."), layer_type=layer_type)
    return Block((own,), per_layer_type=True)


def inner_or_outer(reader: Reader, block: Block, setting: str, kind: Kind) -> Value | None:
    """A setting that older files keep at the top level. The block's wins."""
    inner = block.get(setting, kind)
    found = inner or reader.get(setting, kind)
    outer = reader.stated(setting, kind) or (None if block.per_layer_type else reader.config.get(setting, kind))
    if outer and (not found or outer.value != found.value):
        reader.note_ignored(outer)
    return found
