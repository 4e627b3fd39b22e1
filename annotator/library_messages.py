"""What users see of click, argparse, Django's commands and DRF, which bring no Chinese for it.

Nothing runs this. It is here so that our catalogue takes these messages.
"""

from django.utils.translation import gettext_noop as _
from django.utils.translation import ngettext_lazy

CLICK = (
    _("Usage:"),
    _("Options"),
    _("Commands"),
    _("Positional arguments"),
    _("Show this message and exit."),
    _("Show the version and exit."),
    _("%(prog)s, version %(version)s"),
    _("default: {default}"),
    _("required"),
    _("file"),
    _("directory"),
    _("path"),
    _("Error: {message}"),
    _("Try '{command} {option}' for help."),
    _("Invalid value: {message}"),
    _("Invalid value for {param_hint}: {message}"),
    _("Missing argument"),
    _("Missing option"),
    _("Missing command."),
    _("No such option {name!r}."),
    _("No such command {name!r}."),
    _("Option {name!r} does not take a value."),
    _("Choose from:\n\t{choices}"),
    _("Could not open file {filename!r}: {message}"),
    _("{name} {filename!r} does not exist."),
    _("{name} {filename!r} is a file."),
    _("{name} {filename!r} is a directory."),
    _("{name} {filename!r} is not readable."),
    _("{name} {filename!r} is not writable."),
    _("{value} is not in the range {range}."),
    _("{value!r} is not a valid {number_type}."),
    _("Aborted!"),
    ngettext_lazy("Did you mean {possibility}?", "(Did you mean one of: {possibilities}?)"),
    ngettext_lazy("{value!r} is not {choice}.", "{value!r} is not one of {choices}."),
    ngettext_lazy(
        "Got unexpected extra argument ({args})", "Got unexpected extra arguments ({args})"
    ),
    ngettext_lazy(
        "Option {name!r} requires an argument.", "Option {name!r} requires {nargs} arguments."
    ),
)

ARGPARSE = (
    _("usage: "),
    _("options"),
    _("positional arguments"),
    _("show this help message and exit"),
    _("%(prog)s: error: %(message)s\n"),
    _("argument %(argument_name)s: %(message)s"),
    _("unrecognized arguments: %s"),
    _("the following arguments are required: %s"),
    _("expected one argument"),
    _("invalid choice: %(value)r (choose from %(choices)s)"),
    _("invalid %(type)s value: %(value)r"),
)

DJANGO_COMMANDS = (
    _("Type 'zhuanming manage help <subcommand>' for help on a specific subcommand."),
    _("Available subcommands:"),
    _("Show program's version number and exit."),
    _(
        "Verbosity level; 0=minimal output, 1=normal output, 2=verbose output, "
        "3=very verbose output"
    ),
    _(
        'The Python path to a settings module, e.g. "myproject.settings.main". If this isn\'t '
        "provided, the DJANGO_SETTINGS_MODULE environment variable will be used."
    ),
    _('A directory to add to the Python path, e.g. "/home/djangoprojects/myproject".'),
    _("Display a full stack trace on CommandError exceptions."),
    _("Don't colorize the command output."),
    _("Force colorization of the command output."),
    _("Skip system checks."),
    _('Specifies the database to use. Default is "default".'),
    _("Used to create a superuser."),
    _("Specifies the login for the superuser."),
    _("Specifies the email for the superuser."),
    _(
        "Tells Django to NOT prompt the user for input of any kind. You must use --username with "
        "--noinput, along with an option for any other required field. Superusers created with "
        "--noinput will not be able to log in until they're given a valid password."
    ),
    _("Change a user's password for django.contrib.auth."),
    _("Username to change password for; by default, it's the current username."),
)

DRF = (_("A valid biginteger is required."), _("Integer value too large to convert to float"))
