// The report in a real browser. BAKEOFF names the binary; the default is Cargo's debug build.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

import { DESKTOP, PHONE, exported, figure, launch, open } from "./browser.js";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const binary = process.env.BAKEOFF ?? resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/bakeoff");
const scratch = mkdtempSync(join(tmpdir(), "bakeoff-browser-"));
const inRepository = (path) => join(repository, path);

const HOSTILE = [
  "<img src=x onerror=alert(1)>",
  "</title></svg></script><script>alert(2)</script>",
  '" onmouseover="alert(3)',
  "=HYPERLINK(A1,\"x\")",
  "+1+1",
  "-2+3",
  "@SUM(A1)",
  "a,b;c ]]> &amp; 日本語",
];

function report(name, ...words) {
  const file = join(scratch, name);
  execFileSync(binary, ["report", ...words, "-o", file], { cwd: scratch, stdio: "pipe" });
  return file;
}

/** A profile with a benchmark for each name, and one whose name XML cannot hold. */
function profile(file, factor) {
  const rows = [...HOSTILE, "bell\u0007\uffff"].flatMap((name, job) =>
    [1, 2, 3].map((task) => {
      const times = [100, 200, 300].map((ms) => ms * factor * (task + 3 * job));
      return `"${name.replaceAll('"', '""')}",${task},map,${times.join(",")},,,,,`;
    }),
  );
  const header = "benchmark,task,kind,read_ms,map_ms,collect_ms,spill_ms,merge_ms,shuffle_ms,reduce_ms,write_ms";
  writeFileSync(join(scratch, file), [header, ...rows].join("\n"));
  return file;
}

/**
 * Two weeks of Databricks' logs. `orders` has more data each day, and halves its cluster on the eighth.
 * `wait` does little, and takes longest.
 */
function nightlyLogs() {
  mkdirSync(join(scratch, "logs"));
  const jobs = [
    { name: "orders", nodes: (day) => (day < 7 ? 16 : 8), tasks: 16, seconds: (day) => 600 + 10 * day },
    { name: HOSTILE[0], nodes: () => 12, tasks: 32, seconds: () => 900 },
    { name: "wait", nodes: () => 1, tasks: 1, seconds: () => 2000 },
  ];
  for (const [nth, job] of jobs.entries()) {
    for (let day = 0; day < 14; day++) {
      writeFileSync(join(scratch, `logs/app-${day}-${nth}`), sparkLog(job, day, `app-${day}-000${nth}`));
    }
  }
  return "logs";
}

/** It has no CPU times. */
function sparkLog({ name, nodes, tasks, seconds }, day, id) {
  const [start, length] = [Date.UTC(2026, 11, 1 + day), 1000 * seconds(day)];
  const tags = "spark.databricks.clusterUsageTags";
  const properties = { "spark.master": "spark://driver", "spark.executor.memory": "18g", "spark.bakeoff.job": name };
  Object.assign(properties, { [`${tags}.clusterNodeType`]: "m5d.2xlarge", [`${tags}.clusterName`]: "job-1-run-1" });
  const event = (kind, fields) => JSON.stringify({ Event: `SparkListener${kind}`, ...fields });
  const executor = (_, nth) =>
    event("ExecutorAdded", { Timestamp: start, "Executor ID": `${nth}`, "Executor Info": { Host: `h${nth}`, "Total Cores": 8 } });
  const task = (_, nth) => {
    const place = { "Executor ID": `${nth >> 3}`, Host: `h${nth >> 3}` };
    return event("TaskEnd", {
      "Stage ID": 0,
      "Task End Reason": { Reason: "Success" },
      "Task Info": { "Task ID": nth, Index: nth, "Launch Time": start + 1000, "Finish Time": start + 1000 + length, ...place },
      "Task Metrics": { "Executor Run Time": length, "Input Metrics": { "Bytes Read": 100 * length } },
    });
  };
  return [
    event("LogStart", { "Spark Version": "3.5.0" }),
    event("EnvironmentUpdate", { "Spark Properties": properties }),
    event("ApplicationStart", { "App Name": name, "App ID": id, Timestamp: start }),
    ...Array.from({ length: nodes(day) }, executor),
    ...Array.from({ length: tasks }, task),
    event("ApplicationEnd", { Timestamp: start + 2000 + length }),
    "",
  ].join("\n");
}

/** The rows of a CSV, each a list of cells without their quotes. */
function parseCsv(text) {
  const cells = (line) => [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)];
  const lines = text.replace(/^\uFEFF/, "").trimEnd().split("\r\n");
  return lines.map((line) => cells(line).map(([, quoted, bare]) => bare ?? quoted.replaceAll('""', '"')));
}

/** Reads an SVG as a strict XML parser does. */
function parseSvg(page, text) {
  return page.evaluate((text) => {
    const parsed = new DOMParser().parseFromString(text, "image/svg+xml");
    const all = (selector) => [...parsed.querySelectorAll(selector)];
    return {
      elements: [...new Set(all("*").map((element) => element.localName))],
      words: all("text, title").map((element) => element.textContent),
    };
  }, text);
}

const SVG_ELEMENTS = ["svg", "style", "defs", "pattern", "rect", "text", "path", "title"];
let browser;
const pages = {};

before(async () => {
  browser = await launch();
  const emr = inRepository("specs/clusters/emr.yaml");
  const night = inRepository("specs/nights/example.csv");
  pages.demo = report("demo.html", inRepository("results/demo/1"), "--scale-data", "10");
  pages.sizing = report("sizing.html", night, "--cluster", emr, "--deadline", "1h");
  pages.series = report("series.html", "--series", ...[1, 2, 3, 4, 5].map((n) => inRepository(`results/demo/${n}/new`)));
  pages.comet = report("comet.html", inRepository("results/comet/tpcds"));
  const photon = inRepository("tests/fixtures/advice/photon.log.gz");
  pages.shortlist = report("shortlist.html", photon, "--runs-a-month", "30", "--deadline", "20min", "--services", "databricks,emr");
  pages.advice = join(scratch, "advice.html");
  const advise = ["advise", nightlyLogs(), "--job-deadline", "orders=20min", "-o", pages.advice];
  execFileSync(binary, advise, { cwd: scratch, stdio: "pipe", env: { ...process.env, BAKEOFF_CACHE: scratch } });
  pages.grown = report("grown.html", "logs", "--cluster", "m5d.4xlarge", "--scale-data", "10");
  pages.hostile = report("hostile.html", profile("<b>old.csv", 2), profile("=new.csv", 1));
});

after(async () => {
  await browser?.close();
  rmSync(scratch, { recursive: true });
});

for (const [device, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test(`every page fits a ${device}, with no error and no request`, async () => {
    for (const [name, file] of Object.entries(pages)) {
      const { page, troubles } = await open(browser, file, { viewport });
      await page.locator("details").evaluateAll((all) => all.forEach((it) => (it.open = true)));
      assert.ok((await page.locator("figure .export").count()) > 3, name);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width, name);
      assert.ok((await page.locator("h1").boundingBox()).y < 100, name);
      assert.deepEqual(troubles, [], name);
      await page.close();
    }
  });
}

test("a bake-off shows each query's speed-up in order, and price against performance", async () => {
  for (const viewport of [DESKTOP, PHONE]) {
    const { page } = await open(browser, pages.comet, { viewport });
    const chart = figure(page, "Speed-up of comet over plain");
    const tips = await chart.locator(".column").evaluateAll((all) => all.map((it) => it.dataset.tip));
    const speedUps = tips.map((tip) => Number(tip.match(/measured: ([\d.]+)×/)[1]));
    assert.equal(speedUps.length, 103);
    assert.deepEqual(speedUps, speedUps.toSorted((one, other) => other - one));
    assert.match(tips[0], /the plug-in ran \d+% of its operators/);
    const names = await chart.locator("text", { hasText: /^q\d/ }).evaluateAll((all) =>
      all.map((it) => it.getBoundingClientRect().toJSON()),
    );
    assert.ok(names.length === 103 && names.every((name) => name.width >= 7), "the names are legible");
    assert.ok(names.slice(1).every((name, place) => name.x - names[place].x >= 0.7 * name.width), "and apart");
    assert.equal(await figure(page, "Price against performance").locator(".dot[data-tip]").count(), 2);
    assert.match(await page.locator("#queries").textContent(), /derived from TPC-DS\. They are not official/);
    const { words } = await parseSvg(page, (await exported(chart)).text);
    assert.ok(words.includes("q14a"));
    await page.close();
  }
});

test("a page that is made to load or run something is noticed", async () => {
  const file = join(scratch, "tampered.html");
  writeFileSync(file, readFileSync(pages.demo, "utf8").replace("<main>", "<main><img src=x onerror=alert(1)>"));
  const { page, troubles } = await open(browser, file);
  assert.match(troubles.join("\n"), /Content Security Policy/);
  assert.doesNotMatch(troubles.join("\n"), /^dialog/m);
  await page.close();
});

test("a tooltip follows the pointer, and a finger", async () => {
  const { page } = await open(browser, pages.demo, { viewport: PHONE, hasTouch: true });
  const tooltip = page.getByRole("tooltip");
  const dot = figure(page, "Predicted against measured").locator(".dot[data-tip]").last();
  await dot.scrollIntoViewIfNeeded();
  for (const act of ["hover", "tap"]) {
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await page.mouse.move(1, 1);
    assert.equal(await tooltip.isVisible(), false);
    await dot[act]({ force: true });
    assert.match(await tooltip.textContent(), /^wordcount on new\nmeasured: 18\.0 s\npredicted: /);
    const { x, width } = await tooltip.boundingBox();
    assert.ok(x >= 0 && x + width <= PHONE.width);
  }
  await page.close();
});

test("the arrow keys read out a chart's values, and a finger gets the nearest", async () => {
  const { page } = await open(browser, pages.sizing, { viewport: PHONE, hasTouch: true });
  const [chart, tooltip] = [figure(page, "Time against nodes").locator("svg.chart"), page.getByRole("tooltip")];
  await chart.focus();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const read = [];
  for (const key of ["ArrowRight", "ArrowRight", "ArrowLeft"]) {
    await page.keyboard.press(key);
    read.push(await tooltip.textContent());
  }
  assert.match(read[0], /predicted time/);
  assert.ok(read[0] === read[2] && read[0] !== read[1]);
  await page.keyboard.press("Escape");
  assert.equal(await tooltip.isVisible(), false);
  await chart.tap({ position: { x: 300, y: 20 } });
  assert.match(await tooltip.textContent(), /predicted time/);
  await page.close();
});

test("picking another number of nodes shows its time and cost", async () => {
  const { page } = await open(browser, pages.sizing);
  const [select, output] = [page.locator(".chooser select"), page.locator(".chooser output")];
  const before = await output.textContent();
  await select.selectOption({ index: (await select.evaluate((it) => it.selectedIndex)) + 2 });
  assert.match(await output.textContent(), /^Predicted to take .* to cost \$/);
  assert.notEqual(await output.textContent(), before);
  await page.close();
});

test("after Back, the figures are those of the number of nodes that is shown", async () => {
  const { page } = await open(browser, pages.sizing);
  const [select, output] = [page.locator(".chooser select"), page.locator(".chooser output")];
  await select.selectOption({ index: (await select.evaluate((it) => it.selectedIndex)) + 2 });
  const chosen = await output.textContent();
  await page.goto("about:blank");
  await page.goBack();
  await output.getByText(chosen).waitFor({ timeout: 5000 });
  assert.equal(await select.evaluate((it) => it.selectedOptions[0].dataset.figures), chosen);
  await page.close();
});

test("sorting a long table shows its first rows", async () => {
  const { page } = await open(browser, pages.shortlist);
  const table = page.locator(".scroll", { has: page.locator("tbody tr:nth-child(30)") }).first();
  assert.ok(await table.evaluate((it) => (it.scrollTo({ top: 300 }), it.scrollTop > 0)));
  await table.locator("th").first().dispatchEvent("click");
  assert.equal(await table.evaluate((it) => it.scrollTop), 0);
  await page.close();
});

test("in the dark theme no text or line is as dark as the page", async () => {
  const { page } = await open(browser, pages.demo, { colorScheme: "dark" });
  const brightness = (selector, property) =>
    page.locator(selector).evaluateAll((all, property) => {
      const mean = (colour) => colour.match(/\d+/g).slice(0, 3).reduce((sum, it) => sum + it / 3, 0);
      return all.map((it) => mean(getComputedStyle(it)[property]));
    }, property);
  assert.ok((await brightness("body", "backgroundColor"))[0] < 40);
  for (const [selector, property] of [["h1, p, td, li", "color"], ["svg text", "fill"], ["svg [stroke]", "stroke"]]) {
    assert.ok(Math.min(...(await brightness(selector, property))) > 85, selector);
  }
  await page.close();
});

test("charts with one title are exported under names and titles of their own", async () => {
  const { page } = await open(browser, pages.demo);
  const charts = await page.locator("#timeline figure", { has: page.locator(".title", { hasText: "Simulated" }) }).all();
  const [names, titles] = [new Set(), new Set()];
  for (const chart of charts) {
    const { name, text } = await exported(chart);
    names.add(name);
    titles.add((await parseSvg(page, text)).words[0]);
  }
  assert.ok(charts.length > 1);
  assert.deepEqual([names.size, titles.size], [charts.length, charts.length]);
  await page.close();
});

test("a column sorts by value, both ways, and exports in that order", async () => {
  const { page, troubles } = await open(browser, pages.sizing);
  await page.locator("#sizing summary").click();
  const sizes = figure(page, "Every size that was tried");
  const column = async () => (await sizes.locator("td:nth-child(2)").allTextContents()).map(Number);
  const rising = (await column()).sort((a, b) => a - b);
  assert.ok(rising[0] < 9 && rising.at(-1) > 10, "sorting these as text would differ");
  const nodes = sizes.getByRole("button", { name: /^Nodes/ });
  await nodes.click();
  assert.deepEqual(await column(), rising);
  await nodes.press("Enter");
  assert.deepEqual(await column(), rising.toReversed());

  const { name, text } = await exported(sizes);
  const [header, ...rows] = parseCsv(text);
  assert.equal(name, "every-size-that-was-tried.csv");
  assert.deepEqual(header.slice(0, 3), ["Platform", "Nodes", "Time (predicted, seconds)"]);
  assert.deepEqual(rows.map((row) => Number(row[1])), rising.toReversed());
  assert.ok(rows.every((row) => Number(row[2]) > 0));
  assert.deepEqual(troubles, []);
  await page.close();
});

test("an exported chart stands alone, and says that it is predicted", async () => {
  const { page, troubles } = await open(browser, pages.sizing);
  const { name, text } = await exported(figure(page, "Time against nodes"));
  assert.equal(name, "time-against-nodes.svg");
  const { elements, words } = await parseSvg(page, text);
  assert.deepEqual(elements.sort(), SVG_ELEMENTS.toSorted());
  assert.ok(words.includes("Time against nodes predicted") && words.includes("deadline 1 h"));
  assert.ok(words.some((word) => word.includes("predicted cost: $")));
  assert.deepEqual(troubles, []);
  await page.close();
});

test("hostile names stay text in the page, its tooltips, SVG and CSV", async () => {
  const { page, troubles } = await open(browser, pages.hostile);
  assert.equal(await page.locator("img, b").count(), 0);
  assert.equal(await page.locator("script").count(), 1);
  assert.equal(await page.locator("[onmouseover], [onerror]").count(), 0);

  const jobs = figure(page, "The jobs, heaviest first");
  const shown = await jobs.locator("td:first-child").allTextContents();
  const written = parseCsv((await exported(jobs)).text).map(([name]) => name);
  const svg = await parseSvg(page, (await exported(figure(page, "The heaviest jobs"))).text);
  assert.deepEqual(svg.elements.filter((name) => !SVG_ELEMENTS.includes(name)), []);
  for (const name of HOSTILE) {
    assert.ok(shown.includes(name), name);
    assert.ok(written.includes(/^[=+\-@]/.test(name) ? `'${name}` : name), name);
    assert.ok(svg.words.some((word) => word.startsWith(`${name}\n`)), name);
  }
  const bar = figure(page, "The heaviest jobs").locator('[data-tip^="<img"]').first();
  await bar.hover();
  assert.equal(await page.getByRole("tooltip").locator("*").count(), 0);
  assert.deepEqual(troubles, []);
  await page.close();
});

test("on paper nothing is folded away or cut off at the side", async () => {
  const A4_TEXT_WIDTH = 688;
  for (const [name, file] of Object.entries(pages)) {
    const { page } = await open(browser, file, { viewport: { width: A4_TEXT_WIDTH, height: 1000 } });
    await page.emulateMedia({ media: "print" });
    await page.evaluate(() => window.dispatchEvent(new Event("beforeprint")));
    assert.equal(await page.locator("details:not([open], .job), .export:visible").count(), 0, name);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), A4_TEXT_WIDTH, name);
    await page.close();
  }
});

test("without scripts the charts and their tooltips are still there", async () => {
  const { page } = await open(browser, pages.demo, { javaScriptEnabled: false });
  assert.ok((await page.locator("svg.chart .dot title").count()) > 40);
  await page.close();
});

test("the first screen and the first printed page give a manager the jobs, the money, the risk and the next step", async () => {
  const A4_TEXT = { width: 688, height: 1016 };
  for (const [media, viewport] of [["screen", DESKTOP], ["print", A4_TEXT]]) {
    const { page } = await open(browser, pages.advice, { viewport });
    await page.emulateMedia({ media });
    const { y, height } = await page.locator(".caveats").boundingBox();
    assert.ok(y + height < viewport.height, media);
    const text = await page.locator("header").innerText();
    for (const phrase of [/3 jobs cost an estimated \$\d+ a month/, /predicted to save \$/, /orders/, /is safe/, /Next step\. Apply/]) {
      assert.match(text, phrase);
    }
    assert.ok(text.includes(HOSTILE[0]) && (await page.locator("img").count()) === 0);
    await page.close();
  }
});

test("no page opens with a flag, and a page about logs names their jobs", async () => {
  for (const [name, file] of Object.entries(pages)) {
    const { page } = await open(browser, file);
    assert.doesNotMatch(await page.locator("header").innerText(), /\s--[a-z]/, name);
    if (name === "grown") assert.match(await page.locator(".jobs").innerText(), /orders; wait\./);
    await page.close();
  }
});

test("a job's weeks show its time, cost and data, the day of its change, and when growth breaks its deadline", async () => {
  const { page } = await open(browser, pages.advice);
  const job = page.locator(".job", { hasText: "orders" });
  assert.match(await job.innerText(), /changed on 2026-12-08 \(from 16 to 8 m5d\.2xlarge\)\. As measured over 7 runs, that saves/);
  assert.match(await job.innerText(), /miss its deadline of 20 min from about 2027-01-/);
  assert.deepEqual(await job.locator(".title").allTextContents(), ["Time of a run", "Cost of a run", "Data read"]);
  assert.equal(await job.locator(".dot[data-tip]").count(), 3 * 14);
  assert.equal(await job.locator(".note", { hasText: "changed" }).count(), 3);
  await page.close();
});

test("a shortlist has each family's best, a sizing chart and a filter, and a phone shows type beside cost", async () => {
  const { page } = await open(browser, pages.shortlist, { viewport: PHONE });
  const types = await figure(page, "The best of each family").locator("td:first-child").allTextContents();
  assert.ok(types.length > 3 && new Set(types.map((name) => name.split(".")[0])).size === types.length, types.join());
  assert.ok((await figure(page, "Time against nodes").locator(".dot[data-tip]").count()) > 3);
  const all = figure(page, "Clusters that were predicted");
  const { x, width } = await all.locator("td:nth-child(2)").first().boundingBox();
  assert.match(await all.locator("td:nth-child(2)").first().innerText(), /^\$/);
  assert.ok(x + width < PHONE.width, `the cost ends at ${x + width}`);
  await all.getByRole("searchbox").fill("M7G emr");
  const shown = await all.locator("tbody tr:visible td:first-child").allTextContents();
  assert.ok(shown.length > 0 && shown.every((name) => /^m7g.* on EMR$/.test(name)), shown.join());
  assert.equal(parseCsv((await exported(all)).text).length, 1 + shown.length);
  await page.close();
});

test("jobs have labels of their own, the slowest has a timeline, and nothing estimated passes for measured", async () => {
  const { page } = await open(browser, pages.grown);
  const chart = figure(page, "The heaviest Spark applications");
  const labels = await chart.locator("text[text-anchor=end]").allTextContents();
  const tips = await chart.locator("[data-tip]").evaluateAll((all) => all.map((it) => it.dataset.tip.split("\n")[0]));
  assert.deepEqual([labels.length, new Set(labels).size, new Set(tips).size], [10, 10, 10]);
  assert.deepEqual(await chart.locator(".badge").allTextContents(), ["estimated"]);
  assert.match((await page.locator("#timeline h3").allTextContents()).join(), /wait \(/);
  assert.match(await page.locator("#stages").innerText(), /for the job as it ran, with the data and settings that it had/);
  await page.close();
});

test("the accuracy page doubts short jobs on one machine", async () => {
  const { page } = await open(browser, report("accuracy.html", inRepository("results/accuracy")));
  assert.match(await page.locator(".caveats").innerText(), /on one machine[^]*much of which is start-up/);
  await page.close();
});

test("an exported chart keeps the page's assumptions, and all of its title", async () => {
  const { page } = await open(browser, pages.grown);
  const { text } = await exported(page.locator("#timeline figure").last());
  assert.match((await parseSvg(page, text)).words.join(" "), /This assumes that the jobs have 10 times the data/);
  writeFileSync(join(scratch, "chart.svg"), text);
  const { page: alone } = await open(browser, join(scratch, "chart.svg"));
  const overhangs = await alone.evaluate(() => {
    const { x, y, width } = document.documentElement.viewBox.baseVal;
    const boxes = [...document.querySelectorAll("text[style]")].map((it) => it.getBBox());
    return boxes.map((box) => box.x < x || box.y < y || box.x + box.width > x + width);
  });
  assert.ok(overhangs.length > 1 && !overhangs.includes(true));
  await Promise.all([page.close(), alone.close()]);
});

test("no row mixes units of time, and no number has a misplaced minus", async () => {
  for (const [name, file] of Object.entries(pages)) {
    const { page } = await open(browser, file);
    const units = await page.locator("tbody tr").evaluateAll((rows) =>
      rows.map((row) => new Set([...row.querySelectorAll("[data-value]")].flatMap((it) => it.textContent.match(/ (ms|s|min|h)$/)?.[1] ?? [])).size),
    );
    assert.ok(Math.max(...units) <= 1, name);
    assert.doesNotMatch(await page.locator("body").textContent(), /\$-\d|-0\.0%/, name);
    await page.close();
  }
});
