import { useSyncExternalStore, type ReactNode } from 'react';
import type { ClusterNode } from 'quorate/cluster';

export function Leader({ node }: { node: ClusterNode }): ReactNode {
  const { leader, reason, unreachable } = useSyncExternalStore(node.subscribe, () => node.status);
  const roleOf = (id: string): string =>
    id === leader ? 'leader' : unreachable.includes(id) ? 'not heard' : 'present';
  return (
    <>
      <h1>{leader === node.id ? `Tab ${node.id} leads` : `Tab ${node.id}`}</h1>
      <p role="status">{reason}</p>
      <ul>
        {node.members.map((id) => (
          <li key={id} data-role={roleOf(id)}>
            <b>{id}</b> {roleOf(id)}
          </li>
        ))}
      </ul>
      <button disabled={leader !== node.id} onClick={node.resign}>
        Resign
      </button>
    </>
  );
}
