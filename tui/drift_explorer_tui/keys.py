"""Every key, once. The bindings, the bar of hints, the help and the palette all come from here."""

from typing import NamedTuple

from textual.binding import Binding, BindingType


class Key(NamedTuple):
    """A key with a `hint` is in the bar, the earlier the more surely."""

    keys: str
    shown: str
    action: str
    hint: str
    help: str


KEYS = (
    Key("escape", "esc", "back", "back", "Go back: to the results, the study, or the map"),
    Key("n", "n", "next_fooled", "next illusion", "Jump to the next run that shows the illusion"),
    Key("full_stop", ".", "next_run(1)", "next", "Show the next run"),
    Key("comma", ",", "next_run(-1)", "", "Show the previous run"),
    Key("o", "o", "choose_file", "open", "Open a log"),
    Key("x", "x", "example", "example", "Try the instrument on a log that its study writes"),
    Key("i", "i", "next_instrument", "instrument", "Switch to the next instrument"),
    Key("u", "u", "use_rates", "simulate", "Take this log's rates into the inspection study"),
    Key("space", "space", "play", "play", "Play or pause the rounds, days or steps"),
    Key("left", "←", "move(-1, 0)", "", "Step back in time, or move on a map"),
    Key("right", "→", "move(1, 0)", "", "Step on in time, or move on a map"),
    Key("up", "↑", "move(0, -1)", "", "Choose the row above, or scroll"),
    Key("down", "↓", "move(0, 1)", "", "Choose the row below, or scroll"),
    Key("pageup", "PgUp", "scroll_board(-1)", "", "Scroll a long table up"),
    Key("pagedown", "PgDn", "scroll_board(1)", "", "Scroll a long table down"),
    Key("home", "Home", "scroll_board(-100000)", "", "Scroll to the top"),
    Key("end", "End", "scroll_board(100000)", "", "Scroll to the end"),
    Key("s", "s", "settings", "settings", "Change the settings; Tab goes there too"),
    Key("right_square_bracket,v", "]", "turn_page(1)", "page", "Show the next page"),
    Key("left_square_bracket", "[", "turn_page(-1)", "", "Show the previous page"),
    Key("z", "z", "zoom", "zoom", "Give one picture the whole page; again for the next"),
    Key("enter", "⏎", "open", "one run", "Open one single run, or the chosen cell of a sweep"),
    Key("t", "t", "app.tour", "tour", "Start or resume the tour, or go on to its next scene"),
    Key("b", "b", "previous_scene", "previous", "Go back to the tour's previous scene"),
    Key("e", "e", "export", "export", "Export to a file"),
    Key("p", "p", "pin", "pin", "Pin this result, to compare the next with it; or unpin it"),
    Key("c", "c", "copy", "copy", "Copy the command that repeats what is on screen"),
    Key("m", "m", "map", "map", "Open the study's phase map"),
    Key("plus,equals_sign", "+", "more_runs", "more runs", "Double the runs"),
    Key("f", "f", "follow", "follow", "Read the log again whenever it grows, or stop"),
    Key("r", "r", "reset", "reset", "Go back to the default settings"),
    Key("1", "1", "app.tab('drift')", "", "Go to the drift study"),
    Key("2", "2", "app.tab('inspection')", "", "Go to the inspection study"),
    Key("3", "3", "app.tab('controller')", "", "Go to the controller study"),
    Key("4", "4", "app.tab('logs')", "", "Go to your logs"),
    Key("5", "5", "app.tab('saved')", "", "Go to the saved result, if one was opened"),
    Key("d", "d", "app.flip_theme", "", "Switch between light and dark"),
    Key("ctrl+p", "^p", "app.command_palette", "", "Search all commands, scenes and themes"),
    Key("ctrl+z", "^z", "app.suspend_process", "", "Suspend to the shell; fg comes back"),
    Key("question_mark,f1", "?", "help", "help", "Explain this screen"),
    Key("q", "q", "app.quit", "quit", "Quit"),
)
BINDINGS: list[BindingType] = [Binding(key.keys, key.action, show=False) for key in KEYS]
