/** Every verdict of the reference for a shipped mutex, and the length of its shortest trace. */
import { catalogue, loadAlgorithm } from 'quorate/machines';
import { claimsOf, judge, rows, type Judgements } from './mutex-cases.js';
import { depthOfUnsafe } from './plain-search.js';

const breaks = (steps: number) => ({ verdict: 'breaks', steps }) as const;

/** Where the checker is right to say something else. */
const DIFFERENCES: Record<string, Judgements> = {
  // A process's new REQUEST replaces its old one in the queue, where the reference keeps both.
  // So a RELEASE that is lost or overtaken does no harm, and the shortest deadlock is another.
  'lamport, n = 2: requests 2,2; loss': { liveness: breaks(12) },
  'lamport, n = 2: requests 2,2; reorder': { liveness: breaks(18) },
  'lamport-omit-later, n = 2: requests 2,2; reorder': { liveness: breaks(16) },
  // The reference cuts off one process. The checker also tries P1 and P4 against P2 and P3.
  'maekawa, n = 4: grid quorums; requests 2,0,0,1; partition': { liveness: breaks(3) },
  // A token that comes unasked is sent on to whoever waits. In the reference it stays, and
  // strands them. A second token still lets two in.
  'ra-token, n = 3: requests 2,1,1; dup': { safety: breaks(15), liveness: { verdict: 'holds' } },
};

/** The reference's crashes come between two steps. Ours may also lose messages of the last one. */
const INTERRUPTED: Record<string, Judgements> = {
  // A lost request, or a lost answer, makes these counterexamples shorter.
  'lamport, n = 2: requests 2,2; restart': { liveness: breaks(8) },
  'maekawa, n = 3: plane quorums; requests 2,1,1; restart': { liveness: breaks(5) },
  'ra-token, n = 3: requests 2,1,1; restart': { liveness: breaks(7) },
  'ricart-agrawala, n = 3: requests 1,1,1; restart': { liveness: breaks(7) },
  // A process passes the token on, and its ACK dies with it. The sender then makes a second token.
  'token-ring-acks, n = 3: requests 1,1,1; crash': { safety: { verdict: 'breaks' } },
  'token-ring-acks, n = 3: requests 1,1,1; restart': { safety: { verdict: 'breaks' } },
};

/** Round a ring, `ready` is a step here and passing the token is not, so lengths do not compare. */
const withoutSteps = (judgements: Judgements) =>
  Object.entries(judgements).map(([kind, { verdict }]) => [kind, verdict]);

const shipped = rows.filter(({ algorithm }) => algorithm in catalogue);

test('every shipped name and every difference is covered', () => {
  expect(new Set(shipped.map(({ algorithm }) => algorithm)).size).toBe(13);
  expect(shipped.map(({ title }) => title)).toEqual(
    expect.arrayContaining(Object.keys({ ...DIFFERENCES, ...INTERRUPTED })),
  );
});

test.each(shipped)(
  '$title',
  async (row) => {
    const algorithm = await loadAlgorithm(row.algorithm);
    const [found, claims] = [
      await judge(algorithm, row),
      { ...claimsOf(row), ...DIFFERENCES[row.title], ...INTERRUPTED[row.title] },
    ];
    if (algorithm.traits!.includes('ring'))
      expect(withoutSteps(found)).toEqual(withoutSteps(claims));
    else expect(found).toEqual(claims);
  },
  300_000,
);

test.each(shipped.filter(({ title }) => title in INTERRUPTED))(
  'with crashes only between steps, the reference is right about $title',
  async (row) => {
    const found = await judge(await loadAlgorithm(row.algorithm), row, { partialSends: false });
    expect(withoutSteps(found)).toEqual(withoutSteps(claimsOf(row)));
  },
);

test.each(['crash', 'restart'])(
  'the plain checker too finds two holders in token-ring-acks after a %s',
  async (kind) => {
    const { machine } = await loadAlgorithm('token-ring-acks');
    const depthWith = (count: number) =>
      depthOfUnsafe(machine, { requests: [1, 0, 1], faults: { [kind]: count } });
    expect([depthWith(0), depthWith(1)]).toEqual([undefined, expect.any(Number)]);
  },
);
