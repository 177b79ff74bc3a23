"""Every key, once. The bindings, the bar of hints, the help and the palette all come from here."""

from typing import NamedTuple

from textual.binding import Binding, BindingType

from drift_explorer_tui.tabs import TABS, action_of, key_of


class Shortcut(NamedTuple):
    """A key with a `hint` is in the bar, the earlier the more surely."""

    keys: str
    shown: str
    action: str
    hint: str
    help: str


KEYS = (
    Shortcut("escape", "esc", "back", "back", "Go back, leave the map, or clear the ghosts"),
    Shortcut(
        "n", "n", "next_fooled", "next illusion", "Jump to the next run that shows the illusion"
    ),
    Shortcut("full_stop", ".", "next_run(1)", "next", "Show the next run"),
    Shortcut("comma", ",", "next_run(-1)", "", "Show the previous run"),
    Shortcut("o", "o", "app.choose_file", "open", "Open a log"),
    Shortcut("x", "x", "example", "example", "Try the instrument on a log that its study writes"),
    Shortcut("i", "i", "other_question", "question", "Ask another question of the log"),
    Shortcut("u", "u", "hand_over", "rehearse", "Rehearse the next periods of this log"),
    Shortcut("y", "y", "your_turn", "your turn", "Share out the visits yourself, in a game"),
    Shortcut("space", "space", "play", "play", "Play or pause the rounds, days or steps"),
    Shortcut("left", "←", "move(-1, 0)", "", "Step back in time, or move on a map"),
    Shortcut("right", "→", "move(1, 0)", "", "Step on in time, or move on a map"),
    Shortcut("up", "↑", "move(0, -1)", "", "Choose the row above, or scroll"),
    Shortcut("down", "↓", "move(0, 1)", "", "Choose the row below, or scroll"),
    Shortcut("pageup", "PgUp", "scroll_board(-1)", "", "Scroll a long table up"),
    Shortcut("pagedown", "PgDn", "scroll_board(1)", "", "Scroll a long table down"),
    Shortcut("home", "Home", "jump(False)", "", "Go to the start of time, or of a long table"),
    Shortcut("end", "End", "jump(True)", "", "Go to the end of time, or of a long table"),
    Shortcut("s", "s", "settings", "settings", "Change the settings; Tab goes there too"),
    Shortcut("right_square_bracket,v", "]", "turn_page(1)", "page", "Show the next page"),
    Shortcut("left_square_bracket", "[", "turn_page(-1)", "", "Show the previous page"),
    Shortcut("p", "p", "pin", "pin", "Pin this result, to compare the next with it; or unpin it"),
    Shortcut(
        "enter",
        "⏎",
        "open",
        "one run",
        "Open the run that is drawn, a sweep's cell, or a row's items",
    ),
    Shortcut("z", "z", "zoom", "zoom", "Give one picture the whole page; again for the next"),
    Shortcut("t", "t", "app.tour", "tour", "Start or resume the tour, or go on to its next scene"),
    Shortcut("b", "b", "previous_scene", "previous", "Go back to the tour's previous scene"),
    Shortcut("e", "e", "export", "export", "Export to a file"),
    Shortcut("c", "c", "copy", "copy", "Copy the command that repeats what is on screen"),
    Shortcut("m", "m", "map", "map", "Open the study's phase map"),
    Shortcut("plus,equals_sign", "+", "more_runs", "more runs", "Double the runs"),
    Shortcut("f", "f", "follow", "follow", "Read the log again whenever it grows, or stop"),
    Shortcut("r", "r", "reset", "reset", "Go back to the default settings"),
    *(
        Shortcut(key_of(name), key_of(name), action_of(name), "", title.help)
        for name, title in TABS.items()
    ),
    Shortcut("d", "d", "app.flip_theme", "", "Switch between light and dark"),
    Shortcut("ctrl+p", "^p", "app.command_palette", "", "Search all commands, scenes and themes"),
    Shortcut("ctrl+z", "^z", "app.suspend_process", "", "Suspend to the shell; fg comes back"),
    Shortcut("question_mark,f1", "?", "help", "help", "Explain this screen"),
    Shortcut("q", "q", "app.quit", "quit", "Quit"),
)
BINDINGS: list[BindingType] = [
    Binding(key.keys, key.action, show=False) for key in KEYS if key.keys
]

# The game has keys of its own. Its answers have keys that no held-down move can reach.
GAME_KEYS = (
    Shortcut("up,right", "↑", "shift(1)", "to A", "Give A more of the visits"),
    Shortcut("down,left", "↓", "shift(-1)", "to B", "Give B more of the visits"),
    Shortcut("enter,space", "⏎", "visit(1)", "a day", "Send the visits for one day"),
    Shortcut("w", "w", "visit(7)", "a week", "Send them for a week"),
    Shortcut("f", "f", "finish", "to the end", "Send them for the rest of the year"),
    Shortcut("a,A", "a", "name('A')", "A has more", "Say that A has more violations"),
    Shortcut("b,B", "b", "name('B')", "B has more", "Say that B has more violations"),
    Shortcut("s,S", "s", "name('alike')", "the same", "Say that the districts are alike"),
    Shortcut(
        "enter,right,right_square_bracket", "⏎", "turn_page(1)", "next page", "Show the next page"
    ),
    Shortcut("left,left_square_bracket", "←", "turn_page(-1)", "", "Show the previous page"),
    Shortcut("down", "↓", "next_rule(1)", "next rule", "Draw the runs of the next rule"),
    Shortcut("up", "↑", "next_rule(-1)", "", "Draw the runs of the previous rule"),
    Shortcut("n", "n", "new_game", "new game", "Play again, with a new seed"),
    Shortcut("escape", "esc", "back", "leave", "Go to the study; y there comes back to this game"),
    Shortcut("o", "o", "app.choose_file", "", "Open a log"),
    *(key for key in KEYS if key.keys in ("pageup", "pagedown", "d", "ctrl+z")),
    *(key for key in KEYS if key.action in ("help", "app.quit")),
)
