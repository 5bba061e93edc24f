"""The two ways in which earnkeep declines, each with a message meant for the user."""


class InputError(ValueError):
    """The table or the config cannot be used. The message names the cause and the remedy."""


class LeftOut(Exception):
    """One study does not apply to this table. The run goes on, and reports the reason."""
