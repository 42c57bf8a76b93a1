/** A caller that may have to wait. */
export interface Waiter {
  /** How often it has been found waiting. Counting spares each request a timer. */
  looks: number;
}
