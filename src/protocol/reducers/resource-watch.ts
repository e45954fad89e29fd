export interface ResourceWatchState {
  root: string;
  recursive: boolean;
  includes?: { items: string[] };
  excludes?: { items: string[] };
}

export interface ResourceWatchAction {
  type: "resourceWatch/changed";
  changes: { items: { uri: string; type: "added" | "updated" | "deleted" }[] };
}

/** The state describes the watch. Changes to files are events, and leave no trace in it. */
export const reduceResourceWatch = (state: ResourceWatchState): ResourceWatchState => state;
