// Keeps the experiment in the address. st.query_params would add a step to the browser's history
// at every edit, and the Back button could never get past them.

export default function ({ data }) {
  history.replaceState(history.state, "", `?${data.query}`);
}
