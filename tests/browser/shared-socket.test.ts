/** The example loads the built package. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { launchChromium, loopbackPage } from './chromium.js';

test('the tabs of the example share one WebSocket, also after its owner has closed', async () => {
  const server = spawn(process.execPath, ['examples/shared-socket/server.js']);
  const browser = await launchChromium();
  try {
    const url = String(await once(server.stdout, 'data')).trim();
    const { page: first, problems } = await loopbackPage(browser);
    await first.goto(url);
    await first.getByText('This tab has').waitFor();
    const second = await first.context().newPage();
    await second.goto(url);
    await second.getByText('Another tab has').waitFor();
    await second.getByRole('button').click();
    for (const tab of [first, second]) await tab.getByText('hello (open sockets: 1)').waitFor();
    await first.close();
    await second.getByText('This tab has').waitFor();
    await second.getByRole('textbox').fill('<b>again</b>');
    await second.getByRole('button').click();
    await second.getByText('<b>again</b> (open sockets').waitFor();
    expect(problems).toEqual([]);
  } finally {
    server.kill();
    await browser.close();
  }
});
