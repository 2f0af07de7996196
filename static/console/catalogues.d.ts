// The type of catalogues.js, which static/console.go writes from static/languages.

import type english from "../languages/en.json";

export type Catalogue = typeof english;

/** Every language's texts, by its tag. */
export const catalogues: Record<string, Catalogue>;
