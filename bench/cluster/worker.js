/** What every worker begins with. */
import { connect } from '@nats-io/transport-node';
import { join } from 'quorate/cluster';
import { nats } from 'quorate/nats';

export const settings = JSON.parse(process.argv[2]);
process.on('disconnect', () => process.exit());

/** Milliseconds on a clock that is the same for all processes of a machine. */
export const now = () => Number(process.hrtime.bigint()) / 1e6;

/** A node on default settings, unless `leaseMs` is given. */
export async function joinGroup() {
  const { id, members, broker, leaseMs } = settings;
  const connection = await connect({
    servers: broker,
    waitOnFirstConnect: true,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 100,
  });
  const onProblem = ({ kind, message }) => kind === 'link-reset' || console.error(id, message);
  const node = await join({
    id,
    members,
    leaseMs,
    transport: nats(connection, 'bench'),
    onProblem,
  });
  return { node, disconnect: () => connection.drain() };
}
