"""Django's commands, with their help translated where our catalogue has it."""

from typing import Any

from django.core.management import BaseCommand, CommandParser, ManagementUtility

from annotator.cli.output import catalogue


def _translated(text: str) -> str:
    return text and catalogue().gettext(text)


class TranslatedCommands(ManagementUtility):
    def main_help_text(self, commands_only: bool = False) -> str:
        return "\n".join(map(_translated, super().main_help_text(commands_only).split("\n")))

    def fetch_command(self, subcommand: str) -> BaseCommand:
        command = super().fetch_command(subcommand)
        create_parser = command.create_parser

        def create_translated_parser(*arguments: Any, **options: Any) -> CommandParser:
            parser = create_parser(*arguments, **options)
            parser.description = _translated(parser.description or "")
            for action in parser._actions:
                action.help = _translated(action.help or "")
            return parser

        command.create_parser = create_translated_parser  # type: ignore[method-assign]
        return command
