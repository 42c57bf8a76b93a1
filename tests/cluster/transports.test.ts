import { broadcastChannel, join, memory } from 'quorate/cluster';
import { describeTransport } from './conformance.js';

let channels = 0;
describeTransport('memory', memory, { watches: true });
describeTransport('BroadcastChannel', () => broadcastChannel(`test ${++channels}`));

test('nodes that name no transport meet in memory', async () => {
  const members = ['a', 'b'];
  const [a, b] = await Promise.all(members.map((id) => join({ id, members })));
  expect(await b.locks.request('x', ({ name }) => name)).toBe('x');
  await Promise.all([a.leave(), b[Symbol.asyncDispose]()]);
  expect(b.status.state).toBe('left');
});
