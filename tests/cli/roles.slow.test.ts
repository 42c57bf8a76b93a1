import { readFileSync } from 'node:fs';
import { folderWith, quorate, quorateJson } from './quorate.js';

test('a run names processes by role, tells outputs, and measures what fits', () => {
  const { stdout } = quorate(
    'run two-phase-commit --nodes participant=2 --delay 1 --option vote=yes',
  );
  const text = stdout.replace(/\s+/g, ' ');
  expect(text).toContain('two-phase-commit: coordinator=1,participant=2, delay 1');
  expect(text).toContain("Coordinator 1's PREPARE reaches participant 3");
  expect(text).toContain('outputs decided(outcome commit)');
  expect(text).toContain('response time 2');
  expect(quorate('run raft').stdout).not.toContain('converge');
});

test('a trace keeps its roles, outputs and aimed faults, and replays to the same story', () => {
  const cwd = folderWith();
  const first = quorate(
    'run paxos --nodes acceptor=5 --faults crash:acceptor=2,duplicate:p1 --trace t.json',
    { cwd },
  );
  const { scenario, steps } = JSON.parse(readFileSync(`${cwd}/t.json`, 'utf8'));
  expect(scenario).toMatchObject({
    roles: { proposer: [1, 2], acceptor: [3, 4, 5, 6, 7] },
    faults: { 'duplicate:P1': 1, 'crash:acceptor': 2 },
  });
  expect(steps.some(({ outputs }) => outputs?.[0].type === 'decided')).toBe(true);
  expect(quorate('run t.json', { cwd }).stdout).toBe(first.stdout);
  expect(quorate('check t.json --nodes proposer=1 --max-states 1', { cwd }).stderr).not.toMatch(
    /role/,
  );
});

test.each([
  ['yaml', 'algorithm: paxos\nnodes: { acceptor: 1 }\nfaults: { restart:acceptor: 1 }'],
  ['yaml', 'algorithm: paxos\r\nNodes: acceptor = 1\r\nfaults: [Restart:acceptor]'],
  [
    'json',
    '{ "algorithm": "paxos", "nodes": { "acceptor": 1 }, "faults": { "restart:acceptor": 1 } }',
  ],
])('a %s scenario has counts and targets: %j', (extension, text) => {
  const cwd = folderWith({ [`s.${extension}`]: text });
  expect(quorate(`run s.${extension}`, { cwd }).stdout).toContain(
    'proposer=2,acceptor=1, delay 1..10, faults restart:acceptor=1',
  );
});

test('check keeps the target of a scheduled fault', () => {
  const verdictWith = (process: string) => {
    const cwd = folderWith({
      's.yaml': `algorithm: two-phase-commit\nschedule: [crash ${process} at 1]`,
    });
    return quorateJson('check s.yaml --nodes participant=2', { cwd }).verdict;
  };
  expect([verdictWith('P2'), verdictWith('P1')]).toEqual(['holds', 'violated']);
});

test('a sweep strikes only the role that it is aimed at', () => {
  const verdictWith = (role: string) =>
    quorateJson(`sweep two-phase-commit --faults crash:${role} --runs 200`).verdict;
  expect([verdictWith('participant'), verdictWith('coordinator')]).toEqual(['holds', 'violated']);
});

test('compare grows the last role', () => {
  const rows = quorateJson(
    'compare two-phase-commit abd-register --nodes 5 --load heavy --no-crashes --format json',
  );
  expect(rows).toMatchObject([
    { nodes: 5, roles: { coordinator: 1, participant: 5 }, messages: 15 },
    { nodes: 5, roles: { client: 2, replica: 5 }, messages: 80, responseTime: 4 },
  ]);
});

test('chart draws every role, or one', () => {
  const states = (flags: string) =>
    Object.keys(JSON.parse(quorate(`chart paxos --format json${flags}`).stdout).states);
  expect(states('')).toEqual(['proposer', 'acceptor']);
  expect(states(' --role Acceptor')).toEqual(['open', 'promised', 'accepted']);
});

test.each([
  [
    'run paxos --nodes aceptor=5',
    '--nodes: there is no role "aceptor". The roles are: proposer, acceptor.',
  ],
  ['run paxos --nodes 7', 'give a count for each, such as proposer=2,acceptor=3'],
  ['run paxos --nodes acceptor=0', 'the role "acceptor" has 1 to 2,000 processes, not 0'],
  ['run paxos --nodes acceptor=x', 'a count for a role, such as acceptor=5'],
  ['run paxos --nodes acceptor=1,acceptor=2', '"acceptor" is given twice'],
  ['run two-phase-commit --nodes coordinator=2', 'has exactly 1 process, not 2'],
  ['run bully --nodes acceptor=2', '"bully" has no roles'],
  ['run paxos --faults crash:learner', 'Name a role (proposer, acceptor) or a process'],
  ['run paxos --faults crash:P9', 'there is no role or process "P9"'],
  ['run paxos --faults heal:acceptor', 'has no target'],
  ['run paxos --faults reorder:acceptor', 'true or false'],
  ['run paxos --down 9', 'only proposer 1, proposer 2, acceptor 3'],
  ['run paxos --requests 1,1,1', 'or for each of the 2 that take requests'],
  ['run paxos --start 3', 'acceptor'],
  ['chart paxos --role learner', 'The roles are: proposer, acceptor.'],
])('%s is refused', (words, reason) => {
  expect(quorate(words)).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(reason),
  });
});

test.each([
  ['nodes:\n  proposer: 1\n  aceptor: 3', /s\.yaml:4: .*no role "aceptor"/],
  ['faults:\n  loss: 1\n  crsh:acceptor: 1', /s\.yaml:4: .*"crash"\?/],
  ['faults:\n  loss: 1\n  crash:learner: 1', /s\.yaml:4: .*"learner"/],
  ['roles: { acceptor: 3 }', /s\.yaml:2: .*nodes: \{ acceptor: 5 \}/],
])('%j is refused at its line', (text, reason) => {
  const cwd = folderWith({ 's.yaml': `algorithm: paxos\n${text}` });
  expect(quorate('run s.yaml', { cwd }).stderr).toMatch(reason);
});
