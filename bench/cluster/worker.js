/** What every worker begins with. */
import { connect } from '@nats-io/transport-node';
import { join } from 'quorate/cluster';
import { nats } from 'quorate/nats';

export const settings = JSON.parse(process.argv[2]);
process.on('disconnect', () => process.exit());

/** A node on default settings. */
export async function joinOverNats() {
  const { id, members, broker } = settings;
  const connection = await connect({
    servers: broker,
    waitOnFirstConnect: true,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 100,
  });
  const onProblem = ({ kind, message }) => kind === 'link-reset' || console.error(id, message);
  return join({ id, members, transport: nats(connection, 'bench'), onProblem });
}
