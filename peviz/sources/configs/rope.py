"""RoPE: the head's geometry and the scale of its logits, for each layer type."""

from dataclasses import replace

from peviz.errors import InputError
from peviz.i18n import mark, tr
from peviz.schemes import Rope
from peviz.schemes.rope import yarn_gain
from peviz.sources.configs.reading import ANYTHING, COUNT, FLAG, INDEX, LIST, NUMBER, POSITIVE, Reader, Value, derived
from peviz.sources.configs.rope_block import Block, find_block, inner_or_outer, stated_layer_types
from peviz.sources.configs.rope_scaling import scaling_parameters, scaling_type
from peviz.sources.resolved import Resolved

_TRAIT_NOTES = {
    "some_layers": mark("Some layers of this model may use no RoPE at all. This is what the others do."),
    "mrope": mark(
        "For images and video this model shares its pairs among several axes. This is what it does for text."
    ),
    "query_scale": mark("This model can also scale its queries with their position, which is not shown."),
    "backwards": mark("This model turns its pairs the other way, as if the two columns of each were swapped."),
}


def layer_types(reader: Reader) -> dict[str, Resolved]:
    names = list(reader.model.parts) or stated_layer_types(reader.config)
    if names and reader.model.familiar and not reader.model.parts:
        raise InputError(tr("This model type has one RoPE for all layers, but rope_parameters holds several."))
    names = list(dict.fromkeys([*names, *stated_layer_types(reader.config)]))
    used = [name for name in names if name in _layers(reader)] or names
    used.sort(key=lambda name: name != "full_attention")
    return {name: _resolve(reader.part(name), name) for name in used or [""]}


def _layers(reader: Reader) -> list[object]:
    found = reader.config.get("layer_types", LIST)
    return found.value if found else []


def _resolve(reader: Reader, layer_type: str) -> Resolved:
    block, context = find_block(reader, layer_type), reader.context_length()
    scaling = scaling_type(reader, block)
    parameters = {
        "scaling": scaling,
        "base": inner_or_outer(reader, block, "rope_theta", POSITIVE) or reader.usual(10_000, "rope_theta"),
        "pairing": _pairing(reader),
        **_geometry(reader, block, layer_type, scaling.value),
        **scaling_parameters(reader, block, scaling.value, context),
    }
    parameters["logit_scale"] = _logit_scale(reader, block, parameters)
    for trait, template in _TRAIT_NOTES.items():
        if reader.has(trait) or (trait == "mrope" and block.get("mrope_section", ANYTHING)):
            reader.note(template)
    target = parameters.get("target_length", context)
    # Linear scaling is the one case where the stretched length would be a guess.
    length = target if target.value > context.value and scaling.value != "linear" else context
    return reader.finish(reader.build(Rope, parameters), length)


def _pairing(reader: Reader) -> Value:
    switch = reader.special("rope_interleave", FLAG)
    if switch:
        return replace(switch, value="interleaved" if switch.value else "half-split")
    return reader.fixed("pairing", "half-split")


def _geometry(reader: Reader, block: Block, layer_type: str, scaling: str) -> dict[str, Value]:
    turned = reader.get("qk_rope_head_dim", COUNT) if reader.has("latent") else None
    if turned:
        still = reader.require("qk_nope_head_dim", INDEX)
        dim = derived(still.value + turned.value, "{} + {}", still, turned)
        return {"dim": dim, "rotary_dim": turned, "rotated": reader.usual("last")}
    dim = _layer_head_width(reader, layer_type) or reader.get("head_dim", COUNT) or reader.width_per_head()
    geometry = {"dim": dim, "rotary_dim": reader.usual(0)}
    fraction = inner_or_outer(reader, block, "partial_rotary_factor", NUMBER)
    if scaling == "proportional":
        return geometry | {"fraction": fraction or Value(1.0)}
    width = reader.special("rotary_dim", COUNT)
    if fraction and fraction.value != 1 and not width:
        if scaling == "none" and not reader.has("partial"):
            reader.note_ignored(fraction)
        else:
            width = derived(int(dim.value * fraction.value), "⌊{} × {}⌋", dim, fraction)
            if not width.value:
                raise InputError(tr("No column is rotated: {source} is 0.", source=width.source))
    if width:
        geometry |= {"rotary_dim": width, "rotated": reader.fixed("rotated", "first")}
    return geometry


def _layer_head_width(reader: Reader, layer_type: str) -> Value | None:
    """Gemma 4, once saved again, keeps its global layers' width under their numbers."""
    overrides = reader.config.child("per_layer_config")
    numbers = {str(number) for number, name in enumerate(_layers(reader)) if name == layer_type}
    keys = (key for key in overrides.data if (key.lstrip("0") or "0") in numbers)
    return next(filter(None, (overrides.child(key).get("head_dim", COUNT) for key in keys)), None)


def _logit_scale(reader: Reader, block: Block, parameters: dict[str, Value]) -> Value:
    if multiplier := reader.special("attention_multiplier", POSITIVE):
        return multiplier
    if scalar := reader.special("query_pre_attn_scalar", POSITIVE):
        return derived(scalar.value**-0.5, "1 / √{}", scalar)
    mscale, factor = block.get("mscale_all_dim", NUMBER), parameters.get("factor")
    if mscale and mscale.value and factor and (reader.has("mscale") or not reader.model.familiar):
        gain = yarn_gain(factor.value, mscale.value) ** 2
        reader.note(mark("{key} multiplies every attention score by {gain}."), key=mscale.source, gain=f"{gain:.4f}")
        scale = derived(gain * parameters["dim"].value ** -0.5, "(1 + 0.1 {} ln factor)² / √dim", mscale)
        return scale if reader.model.familiar else replace(scale, how="assumed")
    return reader.usual(0.0, "1 / √dim")
