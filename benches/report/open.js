// Prints how many seconds Chromium takes to open a page: the median of five fresh tabs, each from
// the start of navigation until the script has run and a frame has been drawn.

import { launch, open } from "../../tests/browser/browser.js";

const browser = await launch();
const times = [];
for (let run = 0; run < 5; run++) {
  const { page, troubles } = await open(browser, process.argv[2]);
  if (troubles.length > 0) throw new Error(troubles.join("\n"));
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
  times.push(await page.evaluate(drawn));
  await page.close();
}
await browser.close();
console.log(times.sort((a, b) => a - b)[2] / 1000);
