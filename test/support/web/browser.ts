import { type Browser, chromium } from "playwright-core";
import { findChromium } from "./chromium.ts";

/** Nothing but the page under test may use the network. */
const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

export const launchBrowser = (): Promise<Browser> => chromium.launch({ executablePath: findChromium(), args: FLAGS });
