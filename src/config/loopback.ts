/** `name` is a host's name or address. An IPv6 address may have its brackets. */
export const isLoopback = (name: string): boolean => /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(name);

export const isLoopbackUrl = (url: string): boolean => isLoopback(new URL(url).hostname);
