/** The bundled test programs, and the builds of them that are tested. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.programs.corpus;

import org.apiguardian.api.API;
