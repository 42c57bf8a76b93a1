import { compare, comparisonCsv, type Algorithm, type CompareOptions } from 'quorate';
import * as machines from 'quorate/machines';
import { comparisonSvg } from 'quorate/render';

const { centralized, lamport, ricartAgrawala, maekawa, maekawaBasic, tokenRing, tokenRingAcks } =
  machines;

const at = (algorithm: Algorithm, size: number, more: CompareOptions = {}) =>
  compare([algorithm], { sizes: [size], ...more });

describe('compare', () => {
  test.each([
    { ...centralized, light: [3, 2, 12], sync: 2 },
    { ...lamport, light: [18, 2, 12], sync: 1 },
    { ...ricartAgrawala, light: [12, 2, 12], sync: 1 },
    { ...tokenRing, light: [4, 3, 13], sync: 1 },
  ])('measures the textbook’s costs of $name', ({ light, sync, ...algorithm }) => {
    const [alone, all] = at(algorithm, 7);
    expect([alone.messages, alone.entryDelay, alone.responseTime]).toEqual(light);
    expect([all.synchronizationDelay, all.overtaking]).toEqual([sync, 0]);
    expect(alone.formulas.messages).toBe(algorithm.cost);
  });

  test('one message at a time gives Ricart-Agrawala an entry delay of 2(n−1)', () => {
    const rows = compare([ricartAgrawala], { sizes: [2, 5, 40], loads: ['light'], serial: true });
    expect(rows.map((row) => row.entryDelay)).toEqual([2, 8, 78]);
    expect(rows[0].formulas.entryDelay).toBeUndefined();
  });

  test('timeouts allow for the wait on a serial network', () => {
    const rows = compare([tokenRingAcks, machines.bully], { sizes: [5], serial: true });
    expect(new Set(rows.map((row) => row.outcome))).toEqual(new Set(['holds']));
  });

  test.each([
    { ...centralized, oneDown: { holds: 4, stuck: 1 } },
    { ...ricartAgrawala, oneDown: { stuck: 5 } },
    { ...tokenRingAcks, oneDown: { holds: 4, stuck: 1 } },
  ])('tells what one crash does to $name', ({ oneDown, ...algorithm }) => {
    const [row] = at(algorithm, 5, { loads: ['heavy'] });
    expect([row.oneDown, row.holderCrash]).toEqual([oneDown, 'stuck']);
  });

  test('a run that fails has no measures', () => {
    expect(at(maekawaBasic, 7)[1]).toMatchObject({
      outcome: 'stuck',
      messages: null,
      oneDown: null,
    });
  });

  test('an exponential algorithm is stopped', () => {
    const [row] = at(machines.bullyAlways, 20, { loads: ['heavy'] });
    expect(row).toMatchObject({ outcome: 'incomplete', messages: null });
  });

  test('an election is measured per run, with its time to agreement', () => {
    const [alone, all] = at(machines.changRoberts, 4);
    expect([alone.messages, all.messages, all.time, all.entryDelay]).toEqual([9.5, 14, 7, null]);
  });

  test('an algorithm that runs by itself has one load', () => {
    expect(at(machines.kState, 3)).toMatchObject([{ load: 'heavy', outcome: 'holds' }]);
  });

  test('an option goes to those that have it, and is refused if none has', () => {
    const workload = { sizes: [9], loads: ['light'], options: { quorums: 'grid' } } as const;
    expect(compare([maekawa, lamport], workload).map((row) => row.messages)).toEqual([12, 24]);
    expect(() => compare([lamport], workload)).toThrow('none of the algorithms has the option');
  });
});

describe('its output', () => {
  const name = '=1+1,"<b>"';
  const rows = compare([{ ...ricartAgrawala, name }, maekawaBasic], { sizes: [3, 7] });

  test('CSV has a line per row, and a name stays text', () => {
    const [header, first, ...rest] = comparisonCsv(rows).trimEnd().split('\n');
    expect(header).toMatch(/^algorithm,family,nodes,load,outcome,messages,messagesFormula,/);
    expect(first).toBe(`"'=1+1,""<b>""",mutex,3,light,holds,4,2(n−1),2,2,,1,12,0,,,,,,`);
    expect(rest).toHaveLength(7);
  });

  test('the plot has a point for each measure that exists, and a name stays text', () => {
    const svg = comparisonSvg(rows);
    expect(svg.match(/class="point"/g)).toHaveLength(4 * 2 + 2 * 2);
    expect(svg).not.toMatch(/<b>|NaN|Infinity/);
  });

  test('the plot copes with one size, and with nothing to show', () => {
    expect(comparisonSvg(rows.slice(0, 1))).not.toMatch(/NaN|Infinity/);
    expect(comparisonSvg(rows.slice(-1))).toContain('nothing to plot');
  });

  test('names that share a value do not cover each other', () => {
    const same = Array.from({ length: 20 }, (_, index) => ({ ...rows[0], algorithm: `a${index}` }));
    const heights = [...comparisonSvg(same).matchAll(/class="key" x="[^"]+" y="([^"]+)"/g)]
      .slice(0, 20)
      .map(([, y]) => Number(y));
    expect(heights.slice(1).map((y, index) => y - heights[index])).toEqual(Array(19).fill(14));
  });
});

test('a size counts the nodes of a register election, which has only one register', () => {
  const [row] = compare([machines.registerElection], { sizes: [5], crashes: false });
  expect(row.roles).toEqual({ node: 5, register: 1 });
});
