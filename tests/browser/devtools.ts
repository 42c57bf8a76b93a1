/** Chromium over a bare DevTools socket. Under Playwright, tabs are neither frozen nor throttled. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { WebSocket } from 'ws';
import { chromiumPath } from './chromium.js';

export type Tab = Awaited<ReturnType<Awaited<ReturnType<typeof startChromium>>['open']>>;

export async function startChromium() {
  const profile = mkdtempSync(`${tmpdir()}/quorate-chromium-`);
  const child = spawn(chromiumPath(), [
    '--headless',
    '--no-sandbox',
    '--no-first-run',
    '--no-proxy-server',
    '--disable-background-networking',
    '--disable-component-update',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    // Once-a-minute timers begin after one second in the background, and not after five minutes.
    '--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/1',
    '--remote-debugging-port=0',
    `--user-data-dir=${profile}`,
  ]);
  const address = await new Promise<string>((resolve, reject) => {
    let log = '';
    child.stderr.on('data', (text) => {
      const [found] = /ws:\S+(?=\s)/.exec((log += text)) ?? [];
      if (found) resolve(found);
    });
    child.once('exit', () => reject(new Error(`Chromium has stopped:\n${log}`)));
  });
  const socket = new WebSocket(address);
  await once(socket, 'open');
  const waiting = new Map<number, (reply) => void>();
  let lastId = 0;
  socket.on('message', (text) => {
    const reply = JSON.parse(String(text));
    waiting.get(reply.id)?.(reply);
  });

  async function call(method: string, params = {}, sessionId?: string) {
    socket.send(JSON.stringify({ id: ++lastId, method, params, sessionId }));
    const { error, result } = await new Promise((resolve) => waiting.set(lastId, resolve));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async function open(url: string) {
    const { targetId } = await call('Target.createTarget', { url: 'about:blank' });
    const { sessionId } = await call('Target.attachToTarget', { targetId, flatten: true });
    await call('Page.navigate', { url }, sessionId);
    return {
      async evaluate(expression: string) {
        const params = { expression, awaitPromise: true, returnByValue: true };
        const { result, exceptionDetails } = await call('Runtime.evaluate', params, sessionId);
        if (exceptionDetails) throw new Error(result.description);
        return result.value;
      },
      freeze: () => call('Page.setWebLifecycleState', { state: 'frozen' }, sessionId),
      thaw: () => call('Page.setWebLifecycleState', { state: 'active' }, sessionId),
      reload: () => call('Page.navigate', { url }, sessionId),
      close: () => call('Target.closeTarget', { targetId }),
    };
  }

  async function stop() {
    const exit = once(child, 'exit');
    void call('Browser.close');
    await exit;
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  }

  return { open, stop };
}
