// Opens report pages in Chromium, and notes everything that they should not do.

import { accessSync, constants } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const DESKTOP = { width: 1280, height: 900 };
export const PHONE = { width: 375, height: 740 };

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const MAC = ["Chromium", "Google Chrome"].map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`);

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Starts the browser that CHROMIUM names, or else the one that is installed. */
export function launch() {
  const onPath = NAMES.flatMap((name) => process.env.PATH.split(delimiter).map((it) => join(it, name)));
  const executablePath = process.env.CHROMIUM ?? [...onPath, ...MAC].find(isExecutable);
  if (!executablePath) throw new Error("install Chromium, or name it in CHROMIUM");
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"];
  return chromium.launch({ executablePath, args });
}

/** Returns the page, and a list that gains each error, warning, dialog and request. */
export async function open(browser, file, options = {}) {
  const page = await browser.newPage({ viewport: DESKTOP, offline: true, ...options });
  const address = pathToFileURL(file).href;
  const troubles = [];
  page.on("console", (message) => troubles.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => troubles.push(`error: ${error.message}`));
  page.on("request", (request) => request.url() === address || troubles.push(`request: ${request.url()}`));
  page.on("dialog", (dialog) => {
    troubles.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(address);
  return { page, troubles };
}

export function figure(page, title) {
  return page.locator("figure", { has: page.locator(".title", { hasText: title }) }).first();
}

/** Presses a figure's export button, and returns the file's name and text. */
export async function exported(figure) {
  const started = figure.page().waitForEvent("download");
  await figure.locator(".export").click();
  const download = await started;
  return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
}
