// What this tab keeps over a reload.
export const recall = (topic) => JSON.parse(sessionStorage.getItem(topic));
export const remember = (topic, facts) => sessionStorage.setItem(topic, JSON.stringify(facts));

// For what a duplicate of the tab must not inherit.
export function takeOver(topic) {
  const facts = recall(topic);
  sessionStorage.removeItem(topic);
  return facts;
}
