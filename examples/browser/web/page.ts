export const element = (id: string) => document.getElementById(id) as HTMLElement;

export function show(id: string, text: string | number): void {
  element(id).textContent = String(text);
}
