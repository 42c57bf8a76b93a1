import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser, type BrowserContextOptions } from 'playwright-core';

/** The Chromium on the PATH, or the one that the variable CHROMIUM names. */
export function chromiumPath() {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((dir) => join(dir, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error('Install chromium, or set CHROMIUM to its path.');
  return executablePath;
}

export const launchChromium = () =>
  chromium.launch({ executablePath: chromiumPath(), args: ['--disable-quic'] });

/** A page that can reach only loopback. `problems` collects its errors and outside requests. */
export async function loopbackPage(browser: Browser, options: BrowserContextOptions = {}) {
  const context = await browser.newContext(options);
  const problems: string[] = [];
  await context.route(
    ({ hostname }) => !['127.0.0.1', 'localhost', ''].includes(hostname),
    (route) => (problems.push(`outside request: ${route.request().url()}`), route.abort()),
  );
  context.on('weberror', (error) => problems.push(String(error.error())));
  context.on('console', (line) => line.type() === 'error' && problems.push(line.text()));
  return { page: await context.newPage(), problems };
}
