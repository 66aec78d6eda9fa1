# The collar. `collarkit flash` puts this on the board as main.py. Ctrl-C stops it.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collarkit_device.hardware import Board, Program


def build(board: "Board") -> "Program":
    # Imported here because `run` collects garbage often during `build`, which keeps the heap
    # compact.
    from collar_identity import identity
    from collar_model import model
    from collarkit_device.collar import Collar

    return Collar(board, identity, model)


if __name__ == "__main__":
    from collarkit_device.board import run

    run(build)
