"""`python app.py` serves the dashboard. `app:server` is the same for any WSGI server."""

if __name__ == "__main__":
    from cpgdash.cli import main

    main()
elif __name__ != "__mp_main__":  # the name under which a job's process imports this file
    from cpgdash.web.serving import wsgi_application
    from cpgdash.workspace import load_config

    server = wsgi_application(load_config()).server
