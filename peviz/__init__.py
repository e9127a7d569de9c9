"""See how Transformers encode position. Importing this loads neither Qt nor matplotlib."""

from peviz.errors import InputError
from peviz.schemes import T5, Alibi, Learned, Rope, Sinusoidal, Sinusoidal2D

__version__ = "0.1.0"
__all__ = ["T5", "Alibi", "InputError", "Learned", "Rope", "Sinusoidal", "Sinusoidal2D"]
