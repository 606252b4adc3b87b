// Adds tooltips, sorting and exports to a page that is complete without them.
// Text from histories is only ever moved as text, never parsed as markup.

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function all(parent, selector, type) {
  return [...parent.querySelectorAll(selector)].flatMap((found) => (found instanceof type ? [found] : []));
}

/** Shows each mark's title at once and on touch, which browsers' own tooltips do not. */
function addTooltips() {
  for (const title of all(document, "svg.chart title", SVGTitleElement)) {
    title.parentElement?.setAttribute("data-tip", title.textContent);
    title.remove();
  }
  const tooltip = document.body.appendChild(document.createElement("div"));
  tooltip.role = "tooltip";
  tooltip.hidden = true;
  tooltip.ariaLive = "polite";
  /** @type {(mark: Element | undefined, x: number, y: number) => void} */
  const show = (mark, x, y) => {
    document.querySelector(".reached")?.classList.remove("reached");
    mark?.classList.add("reached");
    tooltip.hidden = !mark;
    tooltip.textContent = mark?.getAttribute("data-tip") ?? "";
    const room = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
    const above = y - tooltip.offsetHeight - 12;
    tooltip.style.translate = `${Math.min(x + 12, room)}px ${above > 0 ? above : y + 20}px`;
  };
  /** @param {PointerEvent} event */
  const follow = ({ target, clientX, clientY, pointerType }) => {
    if (!(target instanceof Element)) return;
    const chart = pointerType === "touch" ? target.closest("svg.chart") : null;
    // A finger is far wider than a dot, so it gets the nearest one.
    const mark = target.matches("[data-tip]") ? target : chart && nearest(chart, clientX, clientY);
    show(mark ?? undefined, clientX, clientY);
  };
  document.addEventListener("pointermove", follow);
  document.addEventListener("pointerdown", follow);
  document.addEventListener("scroll", () => (tooltip.hidden = true));
  for (const chart of all(document, "svg.chart", SVGSVGElement)) stepByKeys(chart, show);
}

/** @param {Element} mark */
function centre(mark) {
  const { x, y, width, height } = mark.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

/** @type {(chart: Element, x: number, y: number) => Element | undefined} */
function nearest(chart, x, y) {
  const marks = all(chart, "[data-tip]", SVGElement).map((mark) => ({ mark, at: centre(mark) }));
  /** @param {{at: {x: number, y: number}}} it */
  const distance = ({ at }) => Math.hypot(at.x - x, at.y - y);
  return marks.sort((a, b) => distance(a) - distance(b))[0]?.mark;
}

/**
 * Makes a chart one stop of the Tab key, within which the arrow keys go from value to value.
 * @param {SVGSVGElement} chart
 * @param {(mark: Element | undefined, x: number, y: number) => void} show
 */
function stepByKeys(chart, show) {
  const marks = all(chart, "[data-tip]", SVGElement);
  if (marks.length === 0) return;
  let place = -1;
  chart.tabIndex = 0;
  chart.ariaDescription = "The arrow keys read out its values.";
  chart.addEventListener("blur", () => show(undefined, 0, 0));
  chart.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") show(undefined, 0, 0);
    if (!step) return;
    event.preventDefault();
    place = Math.max(0, Math.min(marks.length - 1, place + step));
    const { x, y } = centre(marks[place]);
    show(marks[place], x, y);
  });
}

/** Shows the time and the cost of the number of nodes that the reader picks. */
function addChoosers() {
  for (const chooser of all(document, ".chooser", HTMLElement)) {
    const [[select], [output]] = [all(chooser, "select", HTMLSelectElement), all(chooser, "output", HTMLElement)];
    const update = () => (output.textContent = select.selectedOptions[0]?.dataset.figures ?? "");
    select.addEventListener("change", update);
    // After Back, a browser restores the choice once scripts have run, and without that event.
    window.addEventListener("pageshow", () => setTimeout(update));
    update();
    chooser.hidden = select.length === 0;
  }
}

const alphabet = new Intl.Collator("en", { numeric: true });

/**
 * Sorts by a column, the other way each time. Unknown values come last either way.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sort(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of all(table, "th", HTMLTableCellElement)) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = all(table, "tbody tr", HTMLTableRowElement).map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: cell.dataset.value ?? cell.textContent };
  });
  /** @type {(a: string, b: string) => number} */
  const compare = heading.matches(".number") ? (a, b) => Number(a) - Number(b) : alphabet.compare;
  rows.sort((a, b) => Number(!a.key) - Number(!b.key) || sign * compare(a.key, b.key));
  table.tBodies[0].append(...rows.map(({ row }) => row));
  table.closest(".scroll")?.scrollTo({ top: 0 });
}

const ROWS_TO_FILTER = 15;

/**
 * Gives a long table a box that hides the rows which lack one of the words typed there.
 * @param {HTMLElement} caption
 * @param {HTMLTableElement} table
 */
function addFilter(caption, table) {
  if (table.tBodies[0].rows.length <= ROWS_TO_FILTER) return;
  const box = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter the rows" });
  box.className = "filter";
  box.ariaLabel = `Filter: ${caption.querySelector(".title")?.textContent}`;
  box.addEventListener("input", () => {
    const words = box.value.toLowerCase().split(/\s+/);
    for (const row of table.tBodies[0].rows) {
      const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => text.includes(word));
    }
    table.closest(".scroll")?.scrollTo({ top: 0 });
  });
  caption.after(box);
}

/**
 * Quotes text, and marks what a spreadsheet would otherwise run as a formula.
 * @param {string} text
 */
function csvText(text) {
  const inert = /^(\s*[=+\-@＝＋－＠]|[\t\r'])/u.test(text) ? `'${text}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
}

/**
 * The rows that are shown, in their present order, with exact numbers. The first character tells Excel it is UTF-8.
 * @param {HTMLTableElement} table
 */
function asCsv(table) {
  const lines = [...table.rows].filter((row) => !row.hidden).map((row) =>
    [...row.cells].map(({ dataset, textContent }) => dataset.value ?? csvText(dataset.name ?? textContent)),
  );
  return `\uFEFF${lines.map((cells) => cells.join(",")).join("\r\n")}\r\n`;
}

const HEADING = "600 12px sans-serif";
const SMALL_PRINT = "10px sans-serif";
/** The sections whose charts show what was measured, whatever the page assumes. */
const AS_RECORDED = "#phases, #distributions, #accuracy, #fits, #comparison, #weeks";

/**
 * Breaks text into lines, between words where it can. It leaves room for a reader's wider fonts.
 * @type {(text: string, font: string, width: number) => {text: string, font: string}[]}
 */
function wrapped(text, font, width) {
  const canvas = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  canvas.font = font;
  const lines = [""];
  for (const [word] of text.matchAll(/\S{1,16}\s*/gu)) {
    const longer = lines.at(-1) + word;
    if (canvas.measureText(longer.trimEnd()).width <= 0.92 * width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.filter(Boolean).map((line) => ({ text: line.trimEnd(), font }));
}

/**
 * A chart that stands alone: with its caption, the page's assumptions, its style, stripes and tooltips.
 * @param {SVGSVGElement} chart
 * @param {string} caption
 */
function asSvg(chart, caption) {
  /** @type {(parent: Element, name: string, attributes: object, text?: string) => Element} */
  const add = (parent, name, attributes, text = "") => {
    const element = document.createElementNS(chart.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
    element.textContent = text;
    parent.prepend(element);
    return element;
  };
  const copy = /** @type {SVGSVGElement} */ (chart.cloneNode(true));
  for (const mark of all(copy, "[data-tip]", SVGElement)) {
    add(mark, "title", {}, mark.dataset.tip);
    delete mark.dataset.tip;
  }
  const { width, height } = chart.viewBox.baseVal;
  const assumptions = chart.closest(AS_RECORDED) ? "" : (document.querySelector(".assumptions")?.textContent ?? "");
  const lines = [...wrapped(caption, HEADING, width - 8), ...wrapped(assumptions, SMALL_PRINT, width - 8)];
  const top = 9 + 15 * lines.length;
  copy.setAttribute("viewBox", `0 ${-top} ${width} ${height + top}`);
  for (const [nth, { text, font }] of [...lines.entries()].reverse()) {
    add(copy, "text", { x: 4, y: 16 - top + 15 * nth, style: `font:${font}` }, text);
  }
  add(copy, "rect", { y: -top, width, height: height + top, fill: "#fff" });
  add(copy, "defs", {}).append(...all(document, "pattern", SVGElement).map((it) => it.cloneNode(true)));
  add(copy, "style", {}, document.getElementById("chart-style")?.textContent);
  add(copy, "title", {}, caption);
  copy.removeAttribute("tabindex");
  return new XMLSerializer().serializeToString(copy);
}

/**
 * The heading that says which job or platform a figure is of, if there is one.
 * @param {Element} figure
 */
function subjectOf(figure) {
  const headings = all(figure.closest("section") ?? figure, "h3", HTMLElement);
  const earlier = headings.filter((it) => it.compareDocumentPosition(figure) & Node.DOCUMENT_POSITION_FOLLOWING);
  return earlier.at(-1)?.textContent;
}

/** @type {Map<string, number>} */
const fileNames = new Map();

/**
 * A name that no other export of the page has.
 * @param {string} title
 * @param {string} ending
 */
function fileName(title, ending) {
  const stem = (title.toLowerCase().match(/[a-z0-9]+/g) ?? ["report"]).join("-").slice(0, 80);
  const nth = (fileNames.get(stem + ending) ?? 0) + 1;
  fileNames.set(stem + ending, nth);
  return `${stem}${nth > 1 ? `-${nth}` : ""}.${ending}`;
}

/**
 * @param {HTMLElement} caption
 * @param {"CSV" | "SVG"} format
 * @param {() => string} contents
 */
function addExport(caption, format, contents) {
  const own = caption.querySelector(".title")?.textContent ?? "";
  const subject = format === "SVG" ? subjectOf(caption) : undefined;
  const title = subject ? `${own}: ${subject}` : own;
  const name = fileName(title, format.toLowerCase());
  const button = caption.appendChild(document.createElement("button"));
  button.className = "export";
  button.textContent = format;
  button.ariaLabel = `Download as ${format}: ${title}`;
  button.addEventListener("click", () => {
    const type = format === "CSV" ? "text/csv" : "image/svg+xml";
    const link = document.createElement("a");
    link.download = name;
    link.href = URL.createObjectURL(new Blob([contents()], { type }));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}

/** Paper cannot be unfolded, so everything is open while the page is printed, except hundreds of jobs. */
function unfoldForPrinting() {
  window.addEventListener("beforeprint", () => {
    const folded = all(document, "details:not([open], .job)", HTMLDetailsElement);
    for (const details of folded) details.open = true;
    const fold = () => folded.forEach((details) => (details.open = false));
    window.addEventListener("afterprint", fold, { once: true });
  });
}

addTooltips();
addChoosers();
unfoldForPrinting();
for (const caption of all(document, "figcaption", HTMLElement)) {
  const figure = caption.parentElement ?? caption;
  const words = [caption.textContent, subjectOf(figure)].filter(Boolean).join(": ");
  for (const chart of all(figure, "svg.chart", SVGSVGElement)) {
    addExport(caption, "SVG", () => asSvg(chart, words));
  }
  for (const table of all(figure, "table", HTMLTableElement)) {
    addExport(caption, "CSV", () => asCsv(table));
    addFilter(caption, table);
    for (const heading of all(table, "th", HTMLTableCellElement)) {
      heading.addEventListener("click", () => sort(table, heading));
    }
  }
}
