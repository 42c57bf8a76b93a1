import { open } from './harness.js';

describe('Find a bug', () => {
  test('opens a counterexample for stepping', async () => {
    const { click, shows, press, count } = await open('algorithm=maekawa-basic');
    await click('Find a bug');
    await shows('.violation.reached', 'Violated: every-request-served');
    await click('From the start');
    await press('ArrowRight');
    await shows('.count', 'Step 1 of');
    expect(await count('.process.waiting')).toBe(1);
  });

  test('says when there is none, and then tries with a fault', async () => {
    const { click, shows } = await open('algorithm=lamport&nodes=2');
    await click('Find a bug');
    await shows('.search', /No bug in any schedule [\d,]+ states, with no faults/);
    await click('a lost message');
    await shows('.violation.reached');
    await shows('.story', 'The network loses');
  });

  test('runs in a worker, with progress, while the page works, until it is cancelled', async () => {
    const { page, click, shows, count } = await open('algorithm=lamport&nodes=7&requests=2');
    const [worker] = await Promise.all([page.waitForEvent('worker'), click('Find a bug')]);
    await shows('.search', /[1-9][\d,]+ states so far/);
    await click('Step');
    await shows('.count', 'Step 1 of');
    await Promise.all([worker.waitForEvent('close'), click('Cancel')]);
    expect(await count('.search')).toBe(0);
  });

  test('tries many seeds where there are too many schedules', async () => {
    const { click, shows } = await open('algorithm=ricart-agrawala&nodes=7&requests=2');
    await click('Find a bug');
    await click('Try many seeds instead');
    await shows('.search', /No bug found [\d,]+ runs/);
  });
});
