from playground.locale import Message


class PlaygroundError(Exception):
    """A problem that the user can fix. Its message names the cause and the remedy.

    It is a key and its values until it is shown, so it crosses from a worker in no language.
    """

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.message = Message(key, **values)

    def __str__(self) -> str:
        return str(self.message)

    def __format__(self, spec: str) -> str:
        return format(self.message, spec)
