"""What the tests of Bossa's and KAKOMIST's boards both look at."""

import base64
from contextlib import contextmanager

NEEDED_FOR_A_MOVE = {
    "bossa": ".spot, .tiles button, .near .marker, .prompt",
    "kakomist": ".kk-field, .kk-hand button, .kk-buttons button",
}
_OUT_OF_REACH = """all => all.filter((one) => {
    const {left, top, right, bottom, height} = one.getBoundingClientRect();
    const hit = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    const cut = left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
    return cut || height < 16 || !one.contains(hit);
}).map((one) => one.ariaLabel ?? one.className)"""
_FAINT_TEXT = """async (board, png) => {
    const bytes = Uint8Array.from(atob(png), (char) => char.charCodeAt(0));
    const picture = await createImageBitmap(new Blob([bytes]));
    const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    canvas.drawImage(picture, 0, 0);
    const linear = (value) => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
    const luminance = (rgb) =>
        [0.2126, 0.7152, 0.0722].reduce((sum, share, n) => sum + share * linear(rgb[n] / 255), 0);
    const faint = [], texts = document.createTreeWalker(board, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const text = texts.currentNode, holder = text.parentElement, range = new Range();
        range.selectNode(text);
        const {x, y, right, height, bottom} = range.getBoundingClientRect();
        const width = Math.min(right, holder.getBoundingClientRect().right) - x;
        const exempt = holder.closest("svg, .unseen")
            || !holder.checkVisibility({visibilityProperty: true});
        if (exempt || !text.data.trim() || width < 1 || bottom > picture.height) continue;
        let opacity = 1;
        for (let at = holder; at; at = at.parentElement) opacity *= getComputedStyle(at).opacity;
        if (opacity < 1 && holder.closest("[aria-disabled=true]")) continue;
        const {color} = getComputedStyle(holder), full = color.startsWith("color(srgb") ? 255 : 1;
        const ink = color.match(/[\\d.]+/g).map((value) => value * full);
        const {data} = canvas.getImageData(x, y, width, height), ratios = [];
        for (let n = 0; n < data.length; n += 4) {
            const ground = [...data.slice(n, n + 3)];
            const seen = ground.map((value, c) => value + (ink[c] - value) * opacity);
            const [dark, light] = [luminance(ground), luminance(seen)].sort((a, b) => a - b);
            ratios.push((light + 0.05) / (dark + 0.05));
        }
        const ratio = ratios.sort((a, b) => a - b)[ratios.length >> 2];
        if (ratio < 4.5) faint.push(`${text.data}: ${ratio.toFixed(2)}`);
    }
    return faint;
}"""


def refusal(page):
    return page.locator(".board .kifu-note.refused p")


def tip(page):
    return page.locator(".board .kifu-note.tip p")


def line_of_history(page, version):
    return page.locator(".kifu-story li").nth(version - 1)


@contextmanager
def held_up(link):
    """The slowest of links: what the page sends leaves only when the block ends."""
    link.black_hole()
    yield
    link.heal()


def out_of_reach(page, game):
    """What a move needs that is off the screen, covered or squashed."""
    needed = page.locator(f"{NEEDED_FOR_A_MOVE[game]}, .kifu-note button")
    assert needed.count() > 5
    return needed.evaluate_all(_OUT_OF_REACH)


def faint_text(page):
    """The board's texts whose contrast is under 4.5 on a quarter or more of the pixels behind them.

    axe-core gives no verdict on text over wood grain or a translucent layer.
    """
    board = page.locator(".board")
    board.evaluate("board => board.style.webkitTextFillColor = 'transparent'")
    png = base64.b64encode(page.screenshot()).decode()
    board.evaluate("board => board.style.webkitTextFillColor = ''")
    return board.evaluate(_FAINT_TEXT, png)
