import { readdirSync } from 'node:fs';
import { open } from './harness.js';

describe('control', () => {
  test('an algorithm, a size, a seed and settings are chosen', async () => {
    const { page, click, type, shows, count, texts } = await open();
    await click('ricart-agrawala');
    await page.getByRole('searchbox').fill('lamport');
    await click('lamport');
    await shows('.chooser', /^lamport/);
    await type('Processes', '5');
    await shows('[data-node]', 'P5');
    await click('Fewer processes');
    await page.waitForURL(/nodes=4/);
    expect(await count('[data-node]')).toBe(4);
    await click('Story');
    const story = await texts('.story li');
    await type('Seed', '7');
    await page.waitForURL(/seed=7/);
    expect(await texts('.story li')).not.toEqual(story);
    await click('Settings');
    await page.locator('[name=faults]').fill('los=1');
    await click('Run');
    await shows('.problem', 'loss');
    await page.locator('[name=faults]').fill('');
    await page.locator('[name=requests]').fill('1,0,0,0');
    await click('Run');
    await shows('.count', 'of 11');
  });

  test('every classic scenario opens with its explanation', async () => {
    const { page, click, shows, texts, count } = await open();
    await click('Scenarios');
    await shows('.card');
    const [titles, explanations] = [await texts('.card strong'), await texts('.card > span')];
    expect(titles).toHaveLength(readdirSync('scenarios').length);
    await click('Close');
    for (const [nth, explanation] of explanations.entries()) {
      await click('Scenarios');
      await page.locator('.card').nth(nth).click();
      await shows('.about', explanation);
      expect(await count('.notice')).toBe(0);
    }
  }, 240_000);

  test('the buttons, the keys and the scrubber move through the run', async () => {
    const { page, click, press, position, slider, shows, button } = await open();
    for (const [act, name, expected] of [
      [click, 'Step', 1],
      [click, 'To the end', 18],
      [click, 'Step back', 17],
      [click, 'To the start', 0],
      [press, 'Shift+ArrowRight', 10],
      [press, 'ArrowLeft', 9],
      [press, 'End', 18],
      [press, 'Home', 0],
    ]) {
      await act(name);
      expect([name, await position()]).toEqual([name, expected]);
    }
    const { width, height } = await slider.boundingBox();
    await slider.click({ position: { x: width / 2, y: height / 2 } });
    expect(await position()).toBe(9);
    await press('Space');
    await button('Pause the run').waitFor();
    await press('Space');
    await button('Play').waitFor();
    await page.getByLabel('Speed').selectOption('40');
    await click('Play');
    await shows('.count', 'Step 18 of 18');
    await press('?');
    await shows('dialog', 'Keys and symbols');
  });

  test('choosing another message in the past starts a branch, and keeps the first run', async () => {
    const { page, shows, texts, click } = await open('algorithm=ricart-agrawala&step=3');
    await click('Story');
    const first = await texts('.story li');
    await click('Next');
    await page.locator('.moves [aria-current=false]', { hasText: /P1.*from P3/ }).click();
    await shows('.sentence', /P3's REQUEST.* reaches P1/);
    await click('Story');
    expect(await texts('.story li')).not.toEqual(first);
    await page.getByLabel('Branch').selectOption('The first run');
    expect(await texts('.story li')).toEqual(first);
  });

  test('a timer that is fired early gives Bully two leaders', async () => {
    const { page, shows } = await open('algorithm=bully&step=3');
    await page.locator('.moves button', { hasText: /P1 times out early/ }).click();
    await shows('.sentence', 'P1 times out too early');
    await shows('.violation', 'Violated: one-leader');
  });

  test('a process requests and releases by clicks, and a number key makes a move', async () => {
    const { process, click, press, shows } = await open('algorithm=ricart-agrawala&step=18');
    await process(2).click();
    await click('Acquire');
    await shows('.sentence', 'P2 stamps a request');
    for (let step = 20; step <= 23; step++) {
      await press('1');
      await shows('.count', `Step ${step} of`);
    }
    await shows('.process.holding', 'P2');
    await click('Release');
    await shows('[data-node="2"]', 'idle');
  });

  test('a process crashes, recovers and restarts by clicks', async () => {
    const { process, click, shows } = await open('algorithm=bully&step=999');
    await process(3).click();
    await click('Crash');
    await shows('.process.crashed', 'crashed');
    await shows('.diagram .span .crashed');
    await click('To the end');
    await shows('.process.leader', 'P2');
    await process(3).click();
    await click('Recover');
    await shows('.sentence', 'P3 recovers');
    await click('Restart');
    await shows('.sentence', 'P3 crashes and starts afresh');
  });

  test('a dropped message is drawn as lost, and the violation cannot be missed', async () => {
    const { page, click, shows } = await open('algorithm=ricart-agrawala&step=1');
    await page.getByRole('button', { name: /^REQUEST.* from P1 to P2$/ }).click();
    await click('Drop');
    await shows('.sentence', /loses REQUEST.* from P1 to P2/);
    await shows('.diagram .message.lost');
    await shows('[role=alert]', 'Violated: every-request-served');
    await page.getByRole('button', { name: /^Go to step/ }).click();
    await shows('.violation.reached', 'waits for OK from P2');
    await shows('.network .arrow.wait');
  });

  test('a partition is made and healed by clicks', async () => {
    const { process, click, shows, count } = await open('algorithm=bully&nodes=4&step=1');
    await click('Partition');
    await process(2).click();
    await click('Cut off');
    await shows('.sentence', 'cuts P1, P2 off from the rest');
    await shows('.diagram .span .partition');
    expect(await count('.network .island')).toBe(1);
    await click('Heal');
    await shows('.sentence', 'The partition heals');
    expect(await count('.network .island')).toBe(0);
  });

  test('metrics stand beside their formulas', async () => {
    const { page, click } = await open('algorithm=ricart-agrawala&nodes=5');
    await click('Metrics');
    const row = page.getByRole('row', { name: /messages per entry/ });
    expect(await row.locator('b').textContent()).toMatch(/2\(n ?[-−] ?1\)/);
    expect(await row.locator('td').last().textContent()).toBe('8');
  });
});
