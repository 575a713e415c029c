"""The exceptions that stand for the service's failures."""


class Error(Exception):
    """A failure whose message names its cause."""

    code = "UNKNOWN"
    """The name of gRPC's status code, such as UNAUTHENTICATED."""


class InvalidInputError(Error, ValueError):
    """An image or an option is bad, or the model lacks the method."""

    code = "INVALID_ARGUMENT"


class ExistsError(Error, FileExistsError):
    """Saving would replace a file that Fathom may not replace."""


class FileError(Error, OSError):
    """A file can't be written, or is damaged."""


class UnavailableError(Error, ConnectionError):
    """The server can't be reached, has no model, or did not answer in time."""


_KINDS: dict[str, type[Error]] = {
    "INVALID_ARGUMENT": InvalidInputError,
    "FAILED_PRECONDITION": InvalidInputError,
    "OUT_OF_RANGE": InvalidInputError,
    "ALREADY_EXISTS": ExistsError,
    "DATA_LOSS": FileError,
    "UNAVAILABLE": UnavailableError,
    "DEADLINE_EXCEEDED": UnavailableError,
}


def error_for(code: str, message: str) -> Error:
    # The service's messages name the command line's flag.
    error = _KINDS.get(code, Error)(message.replace("--overwrite", "overwrite=True"))
    error.code = code
    return error
