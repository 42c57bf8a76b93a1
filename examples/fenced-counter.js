// A lock alone cannot stop a holder that has lost it. A resource that compares tokens can.
//
//     node examples/fenced-counter.js
import { join, memory } from 'quorate/cluster';

const counter = {
  value: 0,
  highestToken: 0,
  // Reading fences too: it shuts out whoever read before and has yet to write.
  read(token) {
    if (token < this.highestToken) throw new Error('the token has been overtaken');
    this.highestToken = token;
    return this.value;
  },
  write(token, value) {
    this.read(token);
    this.value = value;
  },
};

const members = ['a', 'b', 'c'];
const transport = memory();
// A short lease, so that the example does not take long.
const [a, b, c] = await Promise.all(
  members.map((id) => join({ id, members, transport, leaseMs: 600 })),
);

const increment = (node) =>
  node.locks.request('counter', ({ token }) => {
    counter.write(token, counter.read(token) + 1);
    console.log(`${node.id} writes ${counter.value}`);
  });

const cutOff = a.locks.request('counter', async ({ token, signal }) => {
  const value = counter.read(token);
  console.log(`a reads ${value} and is cut off`);
  transport.partition(['a']);
  await increment(b);
  await increment(c);

  console.log(`a's signal has aborted: ${signal.aborted}`);
  try {
    counter.write(token, value + 1);
  } catch (error) {
    console.log(`a's write of ${value + 1} is refused: ${error.message}`);
  }
});
await cutOff.catch(({ name }) => console.log(`a's request rejects with ${name}`));

transport.heal();
await increment(a);
await Promise.all([a, b, c].map((node) => node.leave()));
