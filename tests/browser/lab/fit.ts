import { readFileSync } from 'node:fs';
import { catalogue } from 'quorate/machines';
import { LAPTOP, open, PHONE, save, serve } from './harness.js';

/** The labels of the network that are cut off by its edge. */
const clippedLabels = (page) =>
  page.locator('.network-panel .network').evaluate((svg) => {
    const frame = svg.getBoundingClientRect();
    const isOut = ({ left, right, top, bottom }) =>
      left < frame.left || right > frame.right || top < frame.top || bottom > frame.bottom;
    return [...svg.querySelectorAll('.label text')]
      .filter((text) => isOut(text.getBoundingClientRect()))
      .map((text) => text.textContent);
  });

/** The active states that are out of view, and the size of the smallest text. */
const chartFaults = (page) =>
  page.locator('.scroller.chart').evaluate((scroller) => {
    const [frame, svg] = [scroller.getBoundingClientRect(), scroller.querySelector('svg')];
    const active = [...svg.querySelectorAll('.leaf.active > .name, .final.active > .name')];
    const isOut = ({ left, right, top, bottom }) =>
      left < frame.left || right > frame.right || top < frame.top || bottom > frame.bottom;
    const pixels = (11 * svg.getBoundingClientRect().width) / svg.viewBox.baseVal.width;
    return [
      ...(active.length === 0 ? ['no active state'] : []),
      ...active
        .filter((name) => isOut(name.getBoundingClientRect()))
        .map((name) => name.textContent),
      ...(pixels < 10.95 ? [`text of ${pixels} px`] : []),
    ];
  });

describe('everything fits', () => {
  test.each([
    ['a laptop', LAPTOP, [0.25, 0.5]],
    ['a phone', PHONE, [0.5]],
  ])(
    'on %s, every algorithm has whole labels, and its active states in view in text of 11 pixels',
    async (_, device, shares) => {
      const { page, go, shows, slider, count } = await open('', device);
      const faultsNow = async () => {
        await shows('.scroller.chart[aria-busy=false]');
        return [...(await clippedLabels(page)), ...(await chartFaults(page))];
      };
      for (const name of Object.keys(catalogue)) {
        await go(`algorithm=${name}`);
        await shows('.chooser', new RegExp(`^${name} $`));
        const end = Number(await slider.getAttribute('max'));
        const steps =
          name === 'bidding-commit-reveal'
            ? [13, 15, 17, 19, 21]
            : shares.map((share) => Math.floor(share * end));
        for (const step of steps) {
          await slider.fill(String(step));
          // A panel that has changed its size is drawn again some frames later.
          let faults = await faultsNow();
          for (const deadline = Date.now() + 20_000; faults.length > 0 && Date.now() < deadline;) {
            await page.evaluate(() => new Promise(requestAnimationFrame));
            faults = await faultsNow();
          }
          expect([name, step, faults]).toEqual([name, step, []]);
        }
        expect([name, await count('.notice')]).toEqual([name, 0]);
      }
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(
        device.viewport.width,
      );
    },
    600_000,
  );

  test('a tall chart lies on its side in a wide panel', async () => {
    save('wizard.ts', readFileSync('examples/xstate/wizard.ts'));
    const { page, shows } = await open(await serve('wizard.ts'), LAPTOP);
    await shows('.quorate-chart .name', 'ordered');
    expect(await chartFaults(page)).toEqual([]);
  });
});
