"""Arrays in; Plotly figures and snippets of HTML out. Nothing here knows of Streamlit."""
