/** What the user has chosen about the editor. */
export interface Settings {
  readonly fontSize: number;
  readonly showsHints: boolean;
  readonly showsRemarks: boolean;
  readonly showsActions: boolean;
  readonly wrapsLines: boolean;
  readonly usesVim: boolean;
  readonly formatsOnSave: boolean;
  readonly afterSave: "nothing" | "run" | "test";
}

export const defaultSettings: Settings = {
  fontSize: 12.5,
  showsHints: true,
  showsRemarks: true,
  showsActions: true,
  wrapsLines: false,
  usesVim: false,
  formatsOnSave: false,
  afterSave: "nothing",
};
