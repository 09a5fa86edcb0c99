"""The table and the explorer in JupyterLab, in Chromium.

With SCREENSHOTS set to a folder, such as docs/images, the pictures are saved there.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright import sync_api as playwright

import gamelab as gl

CHROMIUM = shutil.which(os.environ.get("CHROMIUM") or "chromium")
MISSING = "no chromium on PATH or named in $CHROMIUM"
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason=MISSING)
expect = playwright.expect

SCREENSHOTS = os.environ.get("SCREENSHOTS") and Path(os.environ["SCREENSHOTS"]).absolute()
FLAGS = "gpu quic background-networking component-update sync"
DEALS = 10_000 if SCREENSHOTS else 2_000  # where the explorer comes to rest
CELLS = [
    'gl.play("lien", against="Hattie Mae Pruitt", name="you", buy_in=300, seed=11)',
    'gl.explore("lien")' if SCREENSHOTS else f'gl.explore("lien", deals={DEALS})',
    'gl.play("noble_flood", knobs={"players": 3}, seed=2)',
    'gl.play("holdem", against="caller", name="<i>me</i>", seed=1)',
    'run = gl.sweep("lien", lineups=[("builder", "board")], deals=1, seed=4, progress=False)\n'
    "gl.watch(run.replay(run.games.game_id[0]))",
    'gl.play("holdem", against="maniac", seed=0, out="folds")',
    'gl.explore("dilemma", bots=["pavlov"], deals=5_000_000)',
    "import threading, time\ntime.sleep(1.5)\n"
    'print("playing:", sum(one.name.endswith("(_work)") for one in threading.enumerate()))',
    'gl.explore("dilemma", bots=["pavlov"], deals=20)',
    # The figures for 4 are held back until 6 has been refused.
    """import threading
drawing, refused = threading.Event(), threading.Event()
class Deal(gl.Game):
    size = gl.Knob(3, low=3, high=6)
    def check(self):
        if self.size > 4:
            drawing.wait(60), refused.set()
            raise gl.InputError("Too few cards.")
    def start(self):
        if self.size == 4:
            drawing.set(), refused.wait(60)
    def legal_actions(self):
        return ["pass"]
    def play(self, action):
        self.length = self.size
        self.finish(0)
gl.explore(Deal, deals=2)""",
    "def clumsy(view, actions, rng):\n    return actions[9]\n"
    'gl.sweep("dilemma", bots=[clumsy], deals=1, progress=False)',
    "def stopped(view, actions, rng):\n    raise KeyboardInterrupt\n"
    'gl.sweep("dilemma", bots=[stopped], deals=1, progress=False)',
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
# Keeps each status of the explorer with its first interval, as they come too fast to poll.
WATCH = """cell => {
    const text = part => cell.querySelector(part).innerText
    const keep = () => cell.seen.push([text('.gl-status'), text('.gl-figures td:nth-child(3)')])
    cell.seen = []
    const status = cell.querySelector('.gl-status').parentNode
    new MutationObserver(keep).observe(status, {childList: true})
}"""
# Buttons are deaf for a moment after a move. Only one test needs that, and it winds their clock
# by hand, since a busy machine would stretch a double click into two.
DEAFNESS = """body:not(.patient) .widget-button { animation: none !important }
.widget-button { animation-play-state: paused !important }"""
WIND = "(cell, ms) => cell.getAnimations({subtree: true}).forEach(one => one.currentTime = ms)"
VIEWPORT = {"width": 1320, "height": 1250}
COMPILING = 120_000  # milliseconds to wait, should the cache be cold


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def address(folder):
    assert CHROMIUM, MISSING
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(f"import gamelab as gl\n{cell}") for cell in CELLS]
    )
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "play.ipynb")
    home, token = folder / ".home", secrets.token_hex()
    for name, values in SETTINGS.items():
        path = home / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    places = {f"JUPYTER_{n.upper()}_DIR": str(home / n) for n in ("config", "data", "runtime")}
    places |= {"IPYTHONDIR": str(home), "PYTHONPATH": str(Path(gl.__file__).parent.parent)}
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--LabApp.extension_manager=readonly",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=folder,
            env=os.environ | places | {"JUPYTER_TOKEN": token},
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + 120
        while not (found := re.search(r"http://127\.0\.0\.1:[1-9]\d*", (home / "log").read_text())):
            assert server.poll() is None and time.monotonic() < deadline, (home / "log").read_text()
            time.sleep(0.1)
        yield f"{found[0]}/doc/tree/play.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(30)


@pytest.fixture(scope="module")
def page(address):
    with playwright.sync_playwright() as driver:
        flags = [f"--disable-{name}" for name in FLAGS.split()]
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=flags)
        page = browser.new_page(viewport=VIEWPORT)
        expect.set_options(timeout=60_000)
        page.goto(address)
        expect(page.get_by_role("button", name="| Idle")).to_be_visible()
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        page.add_style_tag(content=DEAFNESS)
        yield page
        browser.close()


def run_cell(page, number, shows):
    cell = page.locator(".jp-CodeCell").nth(number)
    cell.locator(".cm-content").click()
    page.get_by_role("button", name="Run this cell and advance").click()
    expect(cell.locator(".jp-InputPrompt")).not_to_have_text("[ ]:", timeout=10_000)
    expect(cell.locator(shows)).to_be_visible(timeout=COMPILING)
    return cell


def picture(cell, name, after=0.5):
    if SCREENSHOTS:
        cell.page.mouse.move(0, 0)
        cell.page.wait_for_timeout(after * 1000)
        cell.screenshot(path=SCREENSHOTS / name)


def press(cell, button):
    """Click, and wait until the table has been drawn again."""
    foot = cell.locator(".gl-foot")
    before = foot.get_attribute("data-drawn")
    button.first.click()
    expect(foot).not_to_have_attribute("data-drawn", before, timeout=COMPILING)


def key(cell, name):
    return cell.get_by_role("button", name=name)


def card(cell, name):
    return cell.locator(f'button.gl-card[title="{name}"]')


def test_a_whole_lien_sitting_by_clicks(page, folder):
    """It plays what the Builder would, on a twin of the table, so as to reach a chain."""
    cell = run_cell(page, 0, ".gl-table")
    twin = gl.start("lien", seed=11, knobs={"may_walk": True})
    rules = twin._game
    players = [rules.player(rules.bot("builder"), twin, seat) for seat in range(2)]
    moves = []
    while (seat := twin.to_act) is not None:
        moves.append((seat, players[seat]()))
        twin.play(moves[-1][1])
    own = [move for seat, move in moves if seat == 0]
    expect(key(cell, "Walk away with 300 gold")).to_be_visible()
    press(cell, key(cell, "Always stay"))
    press(cell, key(cell, "Hint"))
    expect(cell.locator(".gl-notice")).to_contain_text("Search would choose")
    press(cell, key(cell, "Clear"))
    chains = [move for move in own if move.startswith("chain")]
    for move in own:
        if move == "stay":
            continue
        for name in move.partition(" at ")[0].split()[1:]:
            press(cell, card(cell, name))
        if move in chains:
            length = len(move.split()) - 1
            expect(cell.locator(".gl-how")).to_contain_text(f"× {length} cards = ")
            expect(cell.locator(".gl-total")).to_have_text(re.compile(r"take \d+"))
            if move == chains[-1]:
                picture(cell, "lien-table.png")
        press(cell, cell.locator(f'button[title="{move}"]'))
    expect(cell.locator(".gl-outcome")).to_contain_text("You win! Your 100 chips cash out at 600")
    run = gl.load(folder / "sittings" / "lien")
    assert chains
    assert run.replay(run.games["game_id"][0]).actions == [move for _, move in moves]
    assert run.sittings[["beaten", "hints"]].values.tolist() == [["Hattie Mae Pruitt", 1]]


def test_the_explorer_redraws_as_a_slider_moves_and_tightens_at_rest(page):
    cell = run_cell(page, 1, ".gl-figures")
    status, image = cell.locator(".gl-status"), cell.locator(".gl-explore img")
    expect(status).to_contain_text(f"{DEALS:,} deals")
    median = cell.locator(".gl-figures tr", has_text="median_length").locator("b")
    at_first, drawn = float(median.inner_text()), image.get_attribute("src")
    handle = cell.locator(".widget-slider", has_text="chips").first.locator(".noUi-handle")
    cell.evaluate(WATCH)
    handle.hover()
    spot = handle.bounding_box()
    page.mouse.down()
    for shift in (-18, 22, 40):  # without letting go
        before = status.locator("b").inner_text()
        page.mouse.move(spot["x"] + spot["width"] / 2 + shift, spot["y"] + 5)
        expect(status.locator("b")).not_to_have_text(before)
    page.mouse.up()
    expect(status).to_contain_text(f"{DEALS:,} deals")
    late = cell.evaluate("cell => cell.seen.at(-1)")
    rules = status.locator("b").inner_text()
    own = [one for one in cell.evaluate("cell => cell.seen") if one[0].startswith(f"{rules}\n")]
    assert "The faded figures are for" in own[0][0]
    early = next(one for one in own if "faded" not in one[0])

    def width(interval):
        low, high = map(float, re.findall(r"[\d.]+", interval))
        return high - low

    assert "chips = " in late[0] and "tightening" in early[0]
    assert width(late[1]) < width(early[1])
    assert float(median.inner_text()) > at_first
    assert image.get_attribute("src") != drawn
    picture(cell, "explore.png", after=8)
    page.set_viewport_size({"width": 900, "height": 900})
    last = cell.locator(".noUi-handle").last
    cell.locator(".gl-results").evaluate("results => results.scrollIntoView()")
    last.scroll_into_view_if_needed()
    for part in (last, status, image):
        expect(part).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size(VIEWPORT)


def test_noble_flood_shows_contracts_and_takes_a_card_on_its_map(page):
    cell = run_cell(page, 2, ".gl-table")
    press(cell, key(cell, "Call ♥"))
    expect(cell.locator(".gl-offer .gl-contract img")).to_have_count(6)
    press(cell, key(cell, "Take"))
    while key(cell, "Pass").count():
        press(cell, key(cell, "Pass"))
    move = cell.locator(".gl-open").first.get_attribute("title")
    press(cell, cell.locator(".gl-open"))
    expect(cell.locator(".gl-log")).to_contain_text(f"You: {move[:7]}")
    expect(cell.locator(".gl-own button.gl-medium")).to_have_count(2)
    while not cell.locator(".gl-result").count():
        press(cell, cell.locator('.gl-open, button[title^="discard"]'))
    expect(cell.locator(".gl-hearing .gl-marked").first).to_be_visible()
    picture(cell.locator(".gl-result"), "flood-table.png")


def test_a_move_can_be_typed_and_a_name_stays_text(page):
    cell = run_cell(page, 3, ".gl-table")
    expect(cell.locator(".gl-head")).to_contain_text("<i>me</i>")
    box = cell.locator(".gl-table input")
    box.fill("raise 99")
    box.blur()  # which must not play it
    expect(box).to_have_value("")
    box.fill("raise 21")
    box.press("Enter")
    expect(cell.locator(".gl-alarm")).to_contain_text("the least raise is to 40")
    box.fill("raise 77")
    box.press("Enter")
    expect(cell.locator(".gl-log")).to_contain_text("You: raise to 77")
    expect(box).to_have_value("")


def test_a_replay_is_stepped_through_by_buttons_and_by_its_slider(page):
    cell = run_cell(page, 4, ".gl-table")
    hand = cell.locator(".gl-own button.gl-card")
    expect(hand).to_have_count(5)
    press(cell, key(cell, "End"))
    expect(cell.locator(".gl-notice")).to_contain_text("take 13 x 6 = 78")
    expect(cell.locator(".gl-log")).to_contain_text("play K♣")
    cell.locator(".noUi-handle").press("ArrowLeft")
    expect(cell.locator(".gl-title")).to_have_text("Move 4 of 5")
    expect(hand).to_have_count(7)
    picture(cell.locator(".gl-table"), "replay.png")
    press(cell, key(cell, "host"))
    expect(card(cell, "JD")).to_be_disabled()


@pytest.mark.parametrize("pause", [0, 250])
def test_a_double_click_folds_one_hand(page, pause):
    cell = run_cell(page, 5, ".gl-table")
    expect(cell.locator(".gl-line")).to_have_count(0)
    page.evaluate("document.body.classList.add('patient')")
    key(cell, "Fold").hover()
    page.mouse.down()
    page.mouse.up()
    if pause:
        expect(cell.locator(".gl-result")).to_be_visible()
        cell.evaluate(WIND, pause)
    page.mouse.down()
    page.mouse.up()
    page.evaluate("document.body.classList.remove('patient')")
    expect(cell.locator(".gl-result")).to_contain_text("Hand 1: You fold")
    press(cell, key(cell, "Hint"))  # which is heard after both clicks
    expect(cell.locator(".gl-line", has_text="You: fold")).to_have_count(1)


def test_a_panel_that_is_replaced_or_no_longer_shown_stops(page):
    def playing():
        cell = page.locator(".jp-CodeCell").nth(7)
        before = cell.locator(".jp-InputPrompt").inner_text()
        run_cell(page, 7, ".jp-OutputArea-output")
        expect(cell.locator(".jp-InputPrompt")).not_to_have_text(before)
        expect(cell.locator(".jp-InputPrompt")).not_to_have_text("[*]:")
        return cell.locator(".jp-OutputArea-output").inner_text().strip()

    for _ in range(3):
        cell = run_cell(page, 6, ".gl-figures")
    assert playing() == "playing: 1"
    cell.locator(".jp-InputPrompt").click(button="right")
    page.get_by_role("menuitem", name="Clear Cell Output").click()
    assert playing() == "playing: 0"


def test_a_value_typed_beyond_a_sliders_end_stays(page):
    cell = run_cell(page, 8, ".gl-figures")
    row = cell.locator(".gl-knobs > *", has_text="punishment")
    row.locator("input").fill("-1")
    row.locator("input").press("Enter")
    expect(row.locator(".noUi-handle")).to_have_attribute("aria-valuemin", "-1.0")
    noise = cell.locator(".gl-knobs > *", has_text="noise").locator("input")
    noise.fill("0.25")  # which is heard after anything that the slider sends back
    noise.press("Enter")
    expect(cell.locator(".gl-status")).to_contain_text("noise = 0.25")
    assert "punishment = -1" in cell.locator(".gl-status b").inner_text()
    expect(row.locator("input")).to_have_value("-1")


def test_figures_that_come_after_a_refusal_are_credited_to_their_own_setting(page):
    cell = run_cell(page, 9, ".gl-figures")
    handle, status = cell.locator(".noUi-handle"), cell.locator(".gl-status")
    handle.press("ArrowRight")
    expect(status).to_contain_text("size = 4")
    handle.press("End")
    expect(cell.locator(".gl-earlier tr", has_text="median_length").locator("b")).to_have_text("4")
    expect(status).to_have_text("Too few cards. The faded figures are for size = 4.")


def test_an_error_names_its_cell_and_an_interrupt_is_brief(page):
    error = run_cell(page, 10, ".jp-OutputArea-output").locator(".jp-OutputArea-output")
    expect(error).to_contain_text(re.compile(r"\(Cell In\[\d+\], line 3, in clumsy\)"))
    assert "ipykernel" not in error.inner_text()
    stop = run_cell(page, 11, ".jp-OutputArea-output").locator(".jp-OutputArea-output")
    expect(stop).to_have_text("Line 3: raise KeyboardInterrupt Interrupted.")
