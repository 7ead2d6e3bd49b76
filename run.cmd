@echo off
rem For Windows, in cmd or PowerShell: finds a Python to run launch.py with.
rem Each is tried out, since "python" may be only a link to the Store.
setlocal
set "check=import sys; sys.exit(sys.version_info[:2] < (3, 7))"
set "python=py -3"
call %python% -c "%check%" >nul 2>&1
if %errorlevel% equ 0 goto found
set "python=python"
call %python% -c "%check%" >nul 2>&1
if %errorlevel% equ 0 goto found
echo Neural Playground needs Python 3.11 to 3.14, and found none. Install one from python.org, and try again. 1>&2
exit /b 1

:found
%python% "%~dp0launch.py" %*
exit /b %errorlevel%
