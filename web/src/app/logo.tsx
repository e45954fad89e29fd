/** The page's icon, whose address the build chooses. */
const source = document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href;

export const Logo = ({ size }: { size: number }) => <img src={source} alt="" width={size} height={size} />;
