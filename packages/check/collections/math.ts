// In a `vm` context, which is where Jest runs a check, each use of a global costs a slow lookup.
export const { imul, max, min } = Math;
