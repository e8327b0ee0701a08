"""Bossa's board, worked as a person would: by the mouse, or by the keyboard alone."""

from tests.support.browser import has_ended, reach, version

_NEXT_KEY = """control => {
    const place = control.compareDocumentPosition(document.activeElement);
    return !place ? "Enter" : place & Node.DOCUMENT_POSITION_FOLLOWING ? "Shift+Tab" : "Tab";
}"""


def tile_label(tile):
    return f"{tile['white']} white, {tile['black']} black"


def spot(page, group):
    colour = group["line"].removeprefix("LINE_").lower()
    return page.locator(f".spot[aria-label^='{colour} {group['number']} ']")


def click(control):
    control.click()


def tab_to(control):
    """Tabs until the control has the focus, and presses Enter."""
    element = control.element_handle()
    for _ in range(60):
        key = element.evaluate(_NEXT_KEY)
        control.page.keyboard.press(key)
        if key == "Enter":
            return
    raise AssertionError(f"the keyboard never reached {control}")


def pick(page, tiles, hand="near", use=click):
    for tile in tiles:
        free = f".{hand} button[aria-label='{tile_label(tile)}'][aria-pressed=false]"
        use(page.locator(free).first)


def make_move(page, move, use=click):
    """Makes this move, and waits until it is drawn."""
    before = version(page)
    ((kind, details),) = move.items()
    if kind != "place":
        use(page.locator(".near").get_by_role("button", name=kind))
    pick(page, details.get("tiles") or [details.get("tile") or details["give"]], use=use)
    if kind == "exchange":
        pick(page, [details["take"]], "far", use)
    use(spot(page, details) if "line" in details else page.locator(".prompt .primary"))
    reach(page, before + 1)


def play_out(page, player, match_id, use=click):
    """Plays one seat to the end, laying all it can. The others must move by themselves."""
    while True:
        page.locator(".kifu-banner:is(.mine, .ended)").wait_for()
        if has_ended(page):
            return player.match(match_id)
        make_move(page, greediest(player.match(match_id)), use)


def greediest(match):
    return max(
        match["legalMoves"], key=lambda move: len(next(iter(move.values())).get("tiles", ()))
    )
