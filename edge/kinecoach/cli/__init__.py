"""The `kinecoach` command. Each subcommand is the `command` of a module here, imported on use."""

import logging
import sys
from importlib import import_module

import click

from kinecoach.errors import InputError

COMMANDS = (
    "demo",
    "record",
    "teach",
    "lesson",
    "run",
    "report",
    "serve",
    "monitor",
    "doctor",
    "convert",
    "label",
    "train",
    "evaluate",
    "export",
)

_LIBRARIES = {
    "monitor": "alembic amqtt jinja2 matplotlib sqlalchemy starlette uvicorn",
    "mocap": "c3d pybvh",
    "video": "cv2 tflite",
    "postgres": "pg8000",
    "train": "dtaidistance joblib onnx onnxscript safetensors scipy sklearn torch tqdm",
}
_EXTRA_OF = {name: extra for extra, names in _LIBRARIES.items() for name in names.split()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kinecoach")
def cli() -> None:
    """Show a movement once; kinecoach tells each learner what to change."""


def main() -> None:
    """Run a command. Exit status: 0 done, 2 bad input or usage, 1 anything else."""
    logging.basicConfig(format="kinecoach: %(message)s")
    try:
        sys.exit(cli(prog_name="kinecoach", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except InputError as error:
        _fail(str(error), 2)
    except click.Abort:
        _fail("interrupted", 1)
    except OSError as error:
        _fail(str(error), 1)
    except ModuleNotFoundError as error:
        extra = _EXTRA_OF.get(str(error.name).partition(".")[0])
        if extra is None:
            raise
        _fail(f"this needs the {extra} extra; in the project's folder: pip install '.[{extra}]'", 2)


def _fail(message: str, status: int) -> None:
    click.echo(f"kinecoach: {' '.join(message.split())}", err=True)
    sys.exit(status)
