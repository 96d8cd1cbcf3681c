# SPDX-License-Identifier: GPL-2.0-only
"""-export html, as a reader sees and uses it in Chromium."""

import os
import re
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from composed import APP, Composed
from planted_run import FUNCTIONS, MARKUP, NAMES, STATES, Count, PlantedRun, crowd
from product import PLANT, POWERPROF, powerprof, report, summary, wait_until
from rig import Guest

FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --window-size=1300,2000")


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, *options):
        powerprof("-export", "html", "-o", "page.html", *options)
        self.browser.get(Path("page.html").resolve().as_uri())

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)",
            selector)

    def find(self, selector, text=None):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)[
            0 if text is None else self.texts(selector).index(text)]

    def click(self, selector, text=None):
        self.browser.execute_script("arguments[0].click()", self.find(selector, text))

    def figures(self):
        return dict(zip(self.texts(".figure h3"), self.texts(".figure > :nth-child(2)")))

    def column(self, name):
        return self.texts(f"tbody td:nth-child({self.texts('th').index(name) + 1})")

    def in_view(self):
        """The seconds, joules and wake-ups that the timeline states."""
        return [number(text) for text in self.texts(".selection b")]

    def legend(self):
        return {both.removesuffix(value): value for both, value in zip(
            self.texts(".chart .legend > :has(b)"), self.texts(".chart .legend b"))}

    def colours_drawn(self):
        return self.browser.execute_script("""
            return [...document.querySelectorAll(".plot")].map(plot => {
              const context = plot.querySelector("canvas").getContext("2d");
              const { data } = context.getImageData(0, 0, plot.clientWidth, plot.clientHeight);
              return new Uint32Array(data.buffer).some(
                pixel => Math.abs((pixel & 255) - (pixel >> 16 & 255)) > 60);
            })""")


def number(text):
    return float(text.replace(",", "").rstrip("%"))


def shown(value):
    """To the three digits that the page shows at least."""
    return pytest.approx(value, rel=0.005)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def page(browser):
    """A script's error and any attempt to load something would be in the log."""
    yield Page(browser)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return PlantedRun(tmp_path_factory.mktemp("planted") / "result")


@pytest.mark.parametrize("low, high", [(0, 6), (2, 4.25)])
def test_the_figures_are_the_planted_ones(page, planted, low, high):
    count = Count(planted, low, high)
    page.open(*count.options)
    seconds, wakeups = count.measured(0, planted.LENGTH) / 1e9, len(list(count.wakeups()))
    assert number(page.figures()["Measured"]) == shown(seconds)
    assert page.in_view() == [shown(seconds), shown(count.joules()), wakeups]
    assert sum(map(number, page.column("count"))) == wakeups
    assert page.legend()["all"] == page.figures()["Wake-ups"]

    widths = page.browser.execute_script("""
        const bar = document.querySelectorAll(".bar")[1];
        return [...bar.children].map(part => part.offsetWidth / bar.clientWidth)""")
    assert widths == pytest.approx([
        1 - sum(count.idle_ns()[0, state] for state in range(len(STATES))) / 1e9 / seconds,
        *(count.idle_ns()[0, state] / 1e9 / seconds for state in range(len(STATES)))], abs=0.003)


def test_zooming_states_the_figures_of_what_is_in_view(page, planted):
    def check_the_view():
        low, high = map(float, page.texts(".selection code")[0].split()[1].split(":"))
        count = Count(planted, low, high)
        assert page.in_view()[1:] == [shown(count.joules()), len(list(count.wakeups()))]
        return low, high

    page.open("-r", planted.result)
    everything, plot = page.in_view(), page.find(".plot")
    page.click(".phases button", "warm")
    assert check_the_view() == (1, 4)
    page.click("[aria-label='Zoom in']")
    assert check_the_view() == (1.75, 3.25)
    page.click("[aria-label=Later]")
    assert check_the_view() == (2.5, 4)
    ActionChains(page.browser, 0).double_click(plot).perform()
    assert page.in_view() == everything
    ActionChains(page.browser, 0).move_to_element(plot).click_and_hold().move_by_offset(100, 0) \
        .move_by_offset(200, 0).release().perform()
    low, high = check_the_view()
    assert (low, high) == pytest.approx((2.9, 4.5), abs=0.15)
    ActionChains(page.browser, 0).key_down(Keys.SHIFT).drag_and_drop_by_offset(plot, 300, 0) \
        .key_up(Keys.SHIFT).perform()
    wait_until(lambda: check_the_view()[0] < low)
    assert check_the_view() == pytest.approx((low - 0.4, high - 0.4), abs=0.05)


def test_the_pointer_reads_the_charts(page, planted):
    page.open("-r", planted.result)
    plot = page.find(".plot")
    # From the middle of the plot to the middle of the pause.
    ActionChains(page.browser, 0).move_to_element(plot).move_by_offset(-20, 0).perform()
    assert set(page.legend().values()) == {"–"}
    ActionChains(page.browser, 0).move_by_offset(300, 0).perform()
    assert page.legend()["requested"] == "800"
    ActionChains(page.browser, 0).move_by_offset(-500, 0).perform()
    assert page.legend()["requested"] == "2,400"


def test_tables_sort_and_filter(page, planted):
    page.open("-r", planted.result)
    page.click("#tables button", "Threads")
    times = sorted((time / 1e9 for time in Count(planted).run_ns().values()), reverse=True)
    for expected in (times, times[::-1]):
        page.click("th button", "cpu_s")
        found = [number(text) for text, tid in zip(page.column("cpu_s"), page.column("tid"))
                 if tid != "–"]
        assert found == pytest.approx(expected, abs=1e-4) and page.column("cpu_s")[-1] == "–"
    page.find("#tables input").send_keys("WORKER")
    assert page.column("thread") == ["worker 7"]


def test_the_flame_graph_zooms_finds_and_changes_its_weight(page, planted):
    page.open("-r", planted.result)
    samples = [sample for sample in planted.samples if Count(planted).holds(sample[0])]
    worker = sum(tid == APP + 1 for _, tid, _ in samples) / len(samples)
    whole = page.find(".frames button", "all").size["width"]
    part = page.find(".frames button", "worker 7").size["width"]
    assert part == pytest.approx(worker * whole, abs=2)
    page.click(".frames button", "worker 7")
    assert page.find(".frames button", "parse").size["width"] == whole
    page.find("#flame input").send_keys("foo;")
    assert page.texts(".match") == [FUNCTIONS[2]]
    assert number(re.search(r"([\d.]+)% of all", page.texts("#flame small")[0])[1]) == shown(
        100 * sum(stack == 3 for *_, stack in samples) / len(samples))
    page.click("#flame button", "Joules")
    assert "(baseline)" in page.texts(".frames button")


def test_names_stay_text(page, planted):
    page.open("-r", planted.result)
    assert page.texts("h1")[0].startswith(MARKUP[1]) and page.browser.title.startswith(MARKUP[1])
    assert MARKUP[0] in page.texts(".phases button")
    assert any("<img_src=x" in text for text in page.texts(".chart .legend button"))
    assert set(page.column("thread")) == set(NAMES)
    page.click("#flame button", "Wake-ups")
    assert {*MARKUP, FUNCTIONS[3]} <= set(page.texts(".frames button"))
    for title in page.texts("#tables .buttons button"):
        page.click("#tables button", title)
    assert page.texts("img") == [] and len(page.texts("script")) == 3


def test_what_was_not_measured_is_unavailable_and_advice_is_shown(page):
    machine = Composed()
    machine.thread(APP, MARKUP[0])
    machine.rhythm(0, 1000, [APP], state=0)
    machine.write()
    page.open()
    assert page.figures()["Power"] == "unavailable" and page.figures()["Wake-ups"] == "1,000"
    assert not any(title.startswith(("Power", "Frequency")) for title in page.texts(".chart h3"))
    worst = report("advice", "result")[0]
    assert MARKUP[0] in worst["finding"]
    assert all(worst[part] in page.texts(".finding")[0]
               for part in ("finding", "evidence", "remedy"))


@pytest.mark.parametrize("scheme, is_light", [("light", True), ("dark", False)])
def test_it_fits_a_phone_in_the_reader_s_colours(page, planted, scheme, is_light):
    emulate = page.browser.execute_cdp_cmd
    page.open("-r", planted.result)
    emulate("Emulation.setEmulatedMedia",
            {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
    emulate("Emulation.setDeviceMetricsOverride",
            {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False})
    page.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
    width = page.browser.execute_script("return document.documentElement.scrollWidth")
    red = re.search(r"\d+", page.find("body").value_of_css_property("background-color"))[0]
    emulate("Emulation.clearDeviceMetricsOverride", {})
    assert width <= 360 and (int(red) > 128) == is_light


def test_256_cpus_and_10000_threads_for_an_hour_fit_and_still_add_up(page):
    crowd("result", 256, 3600, 10000)
    page.open()
    assert Path("page.html").stat().st_size < 5e6
    figures = summary("result")
    assert page.in_view() == [3600, shown(figures["energy_j"]), 256 * 40]
    page.click("#tables .tools:last-child button")
    rest = page.texts("tfoot td")[page.texts("th").index("count")]
    assert sum(map(number, page.column("count"))) + number(rest) == 256 * 40


def test_a_run_on_the_board_has_every_chart(page, tmp_path):
    with Guest(share=tmp_path, cpu="Haswell", board_args={"pmu": True}) as guest:
        guest.run(f"{POWERPROF} -q -collect sleep,frequency -interval 100 -r result -- "
                  f"{PLANT} bursts burst 1 1000 100 100", check=True)
    page.open()
    assert [title.split(" ")[0] for title in page.texts(".chart h3")][:6] == [
        "Power", "Wake-ups", "CPU", "Each", "Frequency", "Achieved"]
    assert all(page.colours_drawn())
    assert len(page.texts("#residency h3")) == 5
    means = {label: number(value) for label, value in page.legend().items()}
    figures = summary("result")
    assert [means["total"], means["all"], means["busy"]] == [
        shown(figures[name]) for name in ("average_w", "wakeups_per_s", "busy_percent")]
    assert means["while busy"] == pytest.approx(figures["busy_mhz"], rel=0.01)
