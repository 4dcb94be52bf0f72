"""Ordinary code gives the same answers inside the walls as on the student's own machine."""

import sqlite3
import textwrap

import pytest

from numgrade.confined.seeds import LOADING
from numgrade.engine.grader import Grader
from numgrade.libraries import installed
from tests.samples import FILES, RIGHT

PRELUDE = """
import os
def square(x):
    return x * x
def spoil(row):
    row.clear()
"""

HABITS = {
    "a pool": """
        import multiprocessing
        rows = [[1], [2]]
        with multiprocessing.Pool(multiprocessing.cpu_count() - 1) as pool:
            found = pool.map(square, [1, 2]), pool.apply_async(pow, (2, 3)).get()
            pool.map(spoil, rows)
        assert (found, rows) == (([1, 4], 8), [[1], [2]])
        pool = multiprocessing.get_context("spawn").Pool(processes=200)
        assert sorted(pool.imap_unordered(square, [2, 1])) == [1, 4]
        pool.close(); pool.join()
    """,
    "a pool of threads": """
        from multiprocessing.pool import ThreadPool
        rows = [[1]]
        ThreadPool(100).map(spoil, rows)
        assert rows == [[]]
    """,
    "processes": """
        import multiprocessing as mp
        def work(row, queue, total, each, end):
            with total.get_lock():
                total.value += row.pop()
            each[0] = 7
            queue.put("done")
            end.send(1)
            end.close()
        row, queue, total, each = [3], mp.Queue(), mp.Value("i", 1), mp.Array("d", 2)
        near, far = mp.Pipe()
        workers = [mp.Process(target=work, args=(row, queue, total, each, far)) for _ in "ab"]
        for worker in workers: worker.start()
        far.close()
        assert [queue.get(), queue.get(), near.recv(), near.recv()] == ["done", "done", 1, 1]
        for worker in workers: worker.join()
        assert (row, total.value, each[:], worker.exitcode) == ([3], 7, [7, 0], 0)
    """,
    "a manager": """
        import multiprocessing as mp
        def put(shared, lock, key):
            with lock:
                shared[key] = square(key)
        with mp.Manager() as manager, mp.Pool(2) as pool:
            shared, lock = manager.dict(), manager.Lock()
            pool.starmap(put, [(shared, lock, 2), (shared, lock, 3)])
        assert dict(shared) == {2: 4, 3: 9}
    """,
    "futures": """
        from concurrent.futures import ProcessPoolExecutor, as_completed
        row = [1]
        with ProcessPoolExecutor(max_workers=8) as pool:
            found = list(pool.map(square, [2, 3], chunksize=2))
            list(as_completed([pool.submit(spoil, row)]))
        assert (found, row) == ([4, 9], [1])
    """,
    "joblib": """
        from joblib import Parallel, delayed
        for options in ({}, {"prefer": "threads"}, {"backend": "multiprocessing"}):
            assert Parallel(n_jobs=2, **options)(delayed(square)(n) for n in (2, 3)) == [4, 9]
    """,
    "asyncio": """
        import asyncio
        async def both():
            return await asyncio.gather(asyncio.sleep(0.001, 1), asyncio.to_thread(square, 3))
        assert asyncio.run(both()) == [1, 9]
    """,
    "copying": """
        import pathlib, shutil
        shutil.copy("own.txt", "a"); shutil.copy2("a", "b"); shutil.copytree("conf", "again")
        shutil.move("b", "again"); pathlib.Path("a").touch()
        shutil.unpack_archive(shutil.make_archive("all", "gztar", "again"), "third")
        shutil.rmtree("again")
        assert sorted(os.listdir("third")) == ["b", "own.db", "power.txt"]
    """,
    "sqlite": """
        import sqlite3
        db = sqlite3.connect("log.db")
        db.executescript("create table t (x); insert into t values (4); pragma journal_mode=wal")
        assert sqlite3.connect("log.db").execute("select x from t").fetchall() == [(4,)]
        assert sqlite3.connect("C:/hw/Own.db").execute("select x from own").fetchall() == []
    """,
    "asking about the machine": """
        import getpass, mimetypes, platform, shutil, zoneinfo
        assert getpass.getuser() == os.getlogin() and platform.platform() and shutil.disk_usage(".")
        assert mimetypes.guess_type("a.png")[0] and zoneinfo.ZoneInfo("Europe/Paris")
    """,
    "choosing cores, as OpenMP does": """
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, os.sched_getaffinity(0))
    """,
    "paths on another machine": r"""
        import glob, pathlib, numpy as np
        for path in ("/home/me/hw/conf/power.txt", r"C:\Users\Me\Power.TXT", "conf\\Power.txt",
                     "~/Desktop/power.txt", "../power.txt", "power.txt"):
            assert open(path).read() == pathlib.Path(path).read_text() == "0.5", path
            assert np.loadtxt(path) == 0.5
        assert os.path.exists("/home/me/own.txt") and os.path.isfile("CONF/power.txt")
        assert np.loadtxt("/home/me/Downloads/given.csv") == 3
        assert glob.glob("/home/me/hw/conf/*.txt") == ["/home/me/hw/conf/power.txt"]
        assert [open(f"/home/me/{part}/x.txt").read() for part in ("train", "test")] == ["1", "2"]
    """,
    "no guess between two files, nor at a file yet to be made": """
        assert not os.path.exists("out/own.txt") and not os.path.exists("/home/me/x.txt")
        try:
            open("/home/me/x.txt")
        except FileNotFoundError as error:
            named = error.filename
        assert named == "/home/me/x.txt"
    """,
    "writing elsewhere": """
        import numpy as np
        os.makedirs("/numgrade-absent/out", exist_ok=True)
        for path in ("/numgrade-absent/out/own.txt", "figures/own.txt"):
            np.savetxt(path, [5])
            assert np.loadtxt(path) == 5 and open("own.txt").read() == "mine"
            os.remove(path)
        assert open("own.txt").read() == "mine"
    """,
    "moving elsewhere": """
        open("/numgrade-absent/a.part", "w").write("1")
        os.replace("/numgrade-absent/a.part", "/numgrade-absent/a.txt")
        assert open("/numgrade-absent/a.txt").read() == "1"
    """,
    "a folder and a copy that only the student's machine has": """
        assert "own.txt" in os.listdir("/content/drive/MyDrive/week 3")
        assert open("/home/me/Downloads/own (2).txt").read() == "mine"
    """,
    "plots in a window": """
        import matplotlib
        matplotlib.use("TkAgg")
        import matplotlib.pyplot as plt
        plt.plot([1, 2]); plt.pause(60); plt.waitforbuttonpress()
    """,
    "colab": """
        from google.colab import drive, files
        drive.mount("/content/drive", force_remount=True)
        os.chdir("/content/drive/MyDrive/Colab Notebooks")
        os.chdir("drive/My Drive/week 3")
        assert files.upload()["own.txt"] == b"mine"
        os.chdir("/content/drive/MyDrive/hw/conf")
        assert sorted(os.listdir()) == ["own.db", "power.txt"]
    """,
    "pandas": r"""
        import pandas as pd
        table = pd.read_csv(r"D:\work\given.csv", header=None)
        table.to_csv("results/table.csv", index=False)
        assert pd.read_csv("results/table.csv").iloc[0, 0] == 3
    """,
    "sympy": """
        import sympy
        x = sympy.Symbol("x")
        assert sympy.lambdify(x, sympy.integrate(2 * x, x))(3) == 9
    """,
    "torch": f"""
        import torch
        from torch.utils.data import DataLoader, TensorDataset
        assert torch.initial_seed() == {LOADING}
        model = torch.compile(torch.nn.Linear(1, 1))
        optimiser = torch.optim.Adam(model.parameters())
        rows = TensorDataset(torch.ones(6, 1))
        for [batch] in DataLoader(rows, 4, shuffle=True, num_workers=2, persistent_workers=True):
            model(batch).sum().backward()
            optimiser.step()
        torch.save(model.state_dict(), "model.pt")
        assert len(batch) == 2 and len(torch.load("/content/model.pt")) == 2
    """,
    "downloads": """
        import urllib.request, pandas as pd
        url = "https://course.invalid/week%201/given.csv?raw=true"
        assert pd.read_csv(url, header=None).iloc[0, 0] == np.loadtxt(url.partition("?")[0]) == 3
        urllib.request.urlretrieve("https://course.invalid/own.txt", "own.txt")
        assert open("own.txt").read() == "mine"
    """,
    "requests": """
        import requests
        response = requests.get("https://course.invalid/given.csv", timeout=5)
        assert response.ok and response.json() == 3
    """,
}


@pytest.fixture(scope="module")
def grader(compiled, sandbox):
    spec = FILES["assignment.yaml"].replace("time: 0.5, memory: 200", "time: 5")
    return Grader(compiled({**FILES, "assignment.yaml": spec, "data/given.csv": "3\n"}), sandbox)


@pytest.fixture(scope="module")
def own_files(tmp_path_factory):
    database = tmp_path_factory.mktemp("own") / "own.db"
    sqlite3.connect(database).execute("create table own (x)").connection.close()
    texts = {"own.txt": "mine", "conf/power.txt": "0.5", "train/x.txt": "1", "test/x.txt": "2"}
    return {"conf/own.db": database.read_bytes()} | {n: t.encode() for n, t in texts.items()}


@pytest.mark.parametrize("habit", HABITS)
def test_ordinary_code_gives_its_answer(grader, own_files, habit):
    if habit in ("torch", "sympy", "requests") and not installed(habit):
        pytest.skip(f"needs {habit}")
    body = textwrap.indent(textwrap.dedent(HABITS[habit]), "    ")
    source = f"{PRELUDE}{RIGHT}def habit():{body}    return 1\nONE = habit()\n"
    source = source.replace("np.std(x)", "np.std(x) * ONE")
    result = grader.grade_files({"moments.py": source.encode(), **own_files})
    assert (result.score, result.notes) == (10, ()), list(map(str, result.notes))
